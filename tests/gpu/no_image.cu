// Built as SASS for another major version than the GPU's.
__global__ void foreign_kernel(float* output) { *output = 4; }

void launch_without_image(float* output) { foreign_kernel<<<1, 1>>>(output); }

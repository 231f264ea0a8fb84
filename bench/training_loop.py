"""Prints the seconds per step of a PyTorch training loop: training_loop.py WIDTH STEP_COUNT.

A narrow model is bound by its launches, which is the worst case for a tracer. A wide one is bound by the GPU.
"""

import importlib
import statistics
import sys
import time

torch = importlib.import_module("torch")  # not installed where the types are checked


def main(width: int, step_count: int) -> None:
    layer = torch.nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    inputs = torch.randn(32, 256, width, device="cuda")
    durations = []
    for _ in range(step_count):
        start = time.perf_counter()
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(inputs).square().mean()
        loss.backward()
        optimizer.step()
        loss.item()
        durations.append(time.perf_counter() - start)
    print(statistics.median(durations))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))

// Product names and cloud instance types, with their compute capabilities.
#pragma once

#include "../detail/base/config.hpp"

CUDAFIT_BEGIN_DETAIL

/// Patterns are separated by spaces, and match a name in the form of `normalize_product_name`. In a pattern, `#` is
/// one digit, `%` is a number, and `[a0-9]` is a character class.
struct product {
  const char* patterns;
  const char* capabilities;  ///< several if chips of different capabilities were sold under the name
};

/// The first matching row applies.
inline constexpr product products[] = {
    // Tegra and other integrated GPUs
    {"thor gb10b jetsont#000 thort#000 t4000 t5000", "110"},
    {"orin orinnx orinnano nanosuper", "87"},
    {"xavier xaviernx", "72"},
    {"tx2 tx2i tx2nx tegrax2", "62"},
    {"nano tx1 tegrax1", "53"},
    {"tk1 tegrak1", "32"},
    {"gb10 spark rtxspark rtxsparkn1x n1x", "121"},
    // Data center
    {"verarubin vr200 r100 r200 gr10[02]", "107"},
    {"b300 gb300 b300ultra gb11[02]", "103"},
    {"b[12]00 gb[12]00 gb102 p2021", "100"},
    {"h[128]00 h[18]00l h[12]00xm h20 h20b gh[12]00", "90"},
    {"l[24] l16 l[234]0 l40[gs] ad10[23467]", "89"},
    {"a[18]00 a[18]00[dlsx] a100dx ax800 a30 a30x pg50[69] pg50[69]-### cmp170hx ga100", "80"},
    {"a2 a10 a10[gm] a16 a40 cmp[79]0hx ga10[23467]", "86"},
    {"t4 t4g t10 t40 cmp[345]0hx tu10[246] tu11[67]", "75"},
    {"v100 v100[dlsx] v100dx gv100 pg50[03] pg50[03]-### cmp100-2#0", "70"},
    {"p100 p100[clx] gp100 cmp100-100", "60"},
    {"p[46] p[14]0 p10[246] p10[246]-### gp10[24678]", "61"},
    {"m[46] m[46]0", "52"},
    {"m10", "50"},
    {"k80", "37"},
    {"k20 k20[cmsx] k20xm k40 k40[cdmst] k40st", "35"},
    {"k[128] k10 k340 k520", "30"},
    {"[cm]20[579]0 [cm]2075 m2070q", "20"},
    {"[cm]1060", "13"},
    {"c870", "10"},
    // Workstation
    {"rtxpro% rtxpro6000d pro#000 pro4500 rtx6000d gb20[23567]", "120"},
    {"rtxa%ada a#[05]00ada rtx5880 rtx[34]500 rtx2000e", "89"},
    {"rtxa[45]00 rtxa#[05]00 rtxa4000h a[45]00 a[1-6][05]00", "86"},
    {"quadrortx#000 rtx8000 t[456]00 t400e t550 t[12]000 t1200", "75"},
    {"rtx[456]000", "75 89 120"},
    {"rtx3000", "75 89 120"},
    {"rtx500 rtx[12]000", "89 120"},
    {"p[456][02]0 p[1-6][02]00", "61"},
    {"m[12]000m m1200 m[56]00m m[56]20 k620 k620m k[12]200 k2200m nvs810", "50"},
    {"m[2456]000 m[345]000m m2200 m5500", "52"},
    {"k5200 k6000 k[56]10m", "35"},
    {"k420 k600 k500m k[245]000 k2000d k4200 k[1-5][01]00m quadro410 nvs510", "30"},
    {"quadro[1-4]000m quadro500m quadro600 quadro2000 quadro2000d nvs31[05] nvs4200m nvs5[24]00m", "21"},
    {"quadro[4-7]000 quadro50[01]0m", "20"},
    // GeForce
    {"titanrtx rtxtitan", "75"},
    {"titanv", "70"},
    {"titanxp", "61"},
    {"gtxtitanx", "52"},
    {"titanx", "52 61"},
    {"gtxtitan gtxtitanblack gtxtitanz titanblack titanz", "35"},
    {"titan", "35 52 61 70 75"},
    {"rtx50[5-9]0 rtx5090d", "120"},
    {"rtx40[5-9]0 rtx4090d rtx3050a", "89"},
    {"rtx30[5-9]0 rtx2050 mx570 mx570a", "86"},
    {"rtx20[678]0 gtx16[356]0 mx[45]50", "75"},
    {"gtx10[5-8]0 gt10[13]0 mx150 mx[23][35]0", "61"},
    {"gtx9[56]0[am] gtx850[am] gtx750ti gtx745 mx1[13]0 9[234]0mx [89][34]0[am] [89]45[am]", "50"},
    {"gtx9[5-8]0 gtx9[78]0m gtx965m", "52"},
    {"gtx750", "50 52"},
    {"gtx860m", "30 50"},
    {"gtx780 gt635 gt735m 825m 9[12]0m", "35"},
    {"gt720 gt7[34]0m gt740", "30 35"},
    {"gt6[34]0 gt730", "21 30 35"},
    {"gt710 gt720m 710m", "21 35"},
    {"gt640m 8[12]0m", "21 30"},
    {"gtx645 gtx6[5-9]0 gtx6[68]0m gtx6[78][05]mx gtx7[67]0 gtx7[678][05]m gtx8[78]0m gt[67][45]5m gt[67]50m", "30"},
    {"gtx465 gtx4[78]0 gtx480m gtx5[789]0 gtx560ti448", "20"},
    {"gtx560", "20 21"},
    {"gtx460 gtx4[67]0m gtx485m gtx55[05] gtx5[678]0m gtx67[05]m gts450 gt4[234]0 gt4[1-4][05]m gt5[23]0 gt545 "
     "gt5[2-6][05]m gt520mx gt6[12]0 gt6[24]5 gt6[23][05]m gt705 [46]10m 705m",
     "21"},
    {"gtx2[68]0 gtx2[789]5", "13"},
    {"gt2[24]0", "12"},
    {"8800gtx", "10"},
    {"[89]800gt gtx2[68][05]m", "11"},
};

/// Words that can precede a product name.
inline constexpr const char* product_prefixes =
    "nvidia corporation geforce tesla quadro grid jetson agx igx drive dgx hgx gpu gres grace %x - "
    "asus evga gigabyte msi pny zotac";

/// Words that can follow a product name and do not change its capability: memory, form factor, and vGPU or MIG profile.
inline constexpr const char* product_qualifiers =
    "- %g %gb %gib %mb 16 24 32 40 48 64 80 96 x% %x %[abcq] %g.%gb %c.%g.%gb +me mig vgpu vws gpu "
    "sxm sxm[2-6] pcie pci nvl nvl% nvlink hbm hbm[234] hbm[23]e 3e gddr[567] gddr6x cnx fhhl dgxs ls lc ac active "
    "mega ws dc pg50[69]-### superchip grace tensorcore "
    "ti super se le boost cores lhr litehashrate oem oc fe founders v2 rev.% rev.a engineeringsample refresh ceo "
    "collectors "
    "laptop notebook mobile maxq with design embedded sff workstation server macedition edition generation gen "
    "nvgpu developerkit devkit industrial";

/// Instance types as glob patterns in lower case, without Azure's "Standard_" or SageMaker's "ml.".
struct instance_type {
  const char* patterns;
  const char* product_name;
};

inline constexpr instance_type instance_types[] = {
    // AWS
    {"g2.*large", "K520"},
    {"p2.*", "K80"},
    {"g3.* g3s.*", "M60"},
    {"p3.* p3dn.*", "V100"},
    {"g4dn.* g5g.*", "T4"},
    {"p4d.* p4de.*", "A100"},
    {"g5.*", "A10G"},
    {"g6.* g6f.* gr6.* gr6f.*", "L4"},
    {"g6e.*", "L40S"},
    {"p5.*", "H100"},
    {"p5e.* p5en.*", "H200"},
    {"p6-b200.* p6e-gb200.* u-p6e-gb200*", "B200"},
    {"p6-b300.* p6e-gb300.* u-p6e-gb300*", "B300"},
    {"g7.*", "RTX PRO 4500"},
    {"g7e.*", "RTX PRO 6000"},
    // Google Cloud
    {"a2-highgpu* a2-megagpu* a2-ultragpu*", "A100"},
    {"a3-highgpu* a3-megagpu* a3-edgegpu*", "H100"},
    {"a3-ultragpu*", "H200"},
    {"a4-highgpu* a4x-highgpu*", "B200"},
    {"a4x-maxgpu*", "B300"},
    {"a5x-highgpu*", "VR200"},
    {"g2-standard* g2-custom*", "L4"},
    {"g4-standard*", "RTX PRO 6000"},
    // Azure
    {"nc*_t4_v3", "T4"},
    {"nv*_a10_v5 nc*_a10_v4", "A10"},
    {"n*_a100_v4 nd96asr_v4 nd96amsr_v4", "A100"},
    {"n*_h100_v5", "H100"},
    {"nd*_h200_v5", "H200"},
    {"nd*_gb200_v6", "B200"},
    {"nd*_gb300_v6", "B300"},
    {"nc*_rtxpro6000*_v6", "RTX PRO 6000"},
    {"nc*s_v3 nd40*s_v2", "V100"},
    {"nc*s_v2", "P100"},
    {"nd6s nd12s nd24s nd24rs", "P40"},
    {"nv6 nv12 nv24 nv*_promo nv*s_v2 nv*s_v3", "M60"},
    {"nc6 nc12 nc24 nc24r nc*_promo", "K80"},
};

CUDAFIT_END_DETAIL

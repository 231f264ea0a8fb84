#include "support.hpp"

TEST_CASE("every recorded load is predicted: the error, and the target chosen") {
  const std::vector<table_row> rows = read_table("loads.tsv");
  CHECK(rows.size() == 497);
  for (table_row entry : rows) {
    machine host = make_machine({9, 0}, detail::parse_leading_driver_version(entry["driver"]));
    if (entry["environment"] != "-")
      host.set(detail::substring_before(entry["environment"], "="), detail::substring_after(entry["environment"], "="));
    const report judged = judge({inspect_text(read_image(entry["image"]))}, host);
    INFO(entry["image"], " ", entry["driver"], " ", entry["environment"]);
    CHECK(get_predicted_error(judged) == std::stoi(entry["cuda_error"]));
    CHECK(judged.verdict != verdict::uncertain);
    CHECK((judged.selected(0).is_known() ? to_string(judged.selected(0)) : "-") == entry["selected"]);
  }
}

TEST_CASE("every recorded value of CUDA_VISIBLE_DEVICES is read as the driver read it") {
  for (table_row entry : read_table("visible-devices.tsv")) {
    machine host = make_machine({9, 0}, {580});
    host.gpus[0].uuid = "GPU-8a1b2c3d-4e5f-6a7b-8c9d-0e1f2a3b4c5d";
    host.set("CUDA_VISIBLE_DEVICES", entry["value"].substr(1, entry["value"].size() - 2));
    const report judged = judge({}, host);
    INFO(entry["value"]);
    CHECK(get_predicted_error(judged) == std::stoi(entry["cuda_error"]));
    CHECK(judged.usable_devices.size() == std::stoul(entry["devices"]));
  }
}

TEST_CASE("JIT counts for any unit of a program, and for most of a library") {
  const machine hopper = make_machine({9, 0});
  CHECK(judge({make_binary({"sm_90", "sm_90", "compute_80"})}, hopper).verdict == verdict::jit);
  CHECK(judge({make_binary({"sm_90", "sm_90", "compute_80"}, file_role::library)}, hopper).verdict == verdict::runs);
  policy settings;
  settings.no_jit = true;
  CHECK(!judge({make_binary({"compute_80"})}, hopper, settings));
  CHECK(judge({make_binary({"compute_52"})}, make_machine({8, 6})).find(finding_code::features_unused) != nullptr);
}

TEST_CASE("PTX that the driver cannot compile is never excused") {
  const binary library = make_binary({"sm_75 sm_80 sm_90", "compute_80"}, file_role::library, {12, 8});
  CHECK(judge({library}, make_machine({9, 0}, {535})).verdict == verdict::partial);
  binary partitioned = library;
  partitioned.units.push_back(make_binary({"sm_90"}).units[0]);
  CHECK(judge({partitioned}, make_machine({9, 0}, {535})).verdict == verdict::uncertain);
}

TEST_CASE("independent causes are reported together") {
  machine host = make_machine({6, 1}, {535});
  host.set("CUDA_VISIBLE_DEVICES", "1");
  const report judged = judge({make_binary({"sm_75"}, file_role::executable, {13, 0})}, host);
  for (const finding_code code :
       {finding_code::devices_hidden, finding_code::driver_too_old, finding_code::no_kernel_image})
    CHECK(judged.find(code) != nullptr);
}

TEST_CASE("needs beyond loading, the usable devices, and the line for end users") {
  policy settings;
  settings.features = {feature::bf16};
  const report judged = judge({make_binary({"sm_75 sm_80"})}, imagine_machine({{7, 5}, {8, 6}, {9, 0}}), settings);
  CHECK(judged.usable_devices == std::vector<int>{1});
  CHECK(judged.for_user.action == user_action::get_another_build);
  CHECK(judged.for_user.line.find("gencode") == std::string::npos);
  CHECK_THROWS_AS(judged.throw_if_failed(), check_failed);

  machine hidden = make_machine({8, 6});
  hidden.set("CUDA_VISIBLE_DEVICES", "-1");
  CHECK(judge({}, hidden).for_user.action == user_action::hidden_on_purpose);
  CHECK(judge({}, imagine_machine({})).for_user.action == user_action::no_nvidia_gpu);
}

TEST_CASE("control characters in a name reach neither text nor JSON") {
  binary file = make_binary({"sm_80"});
  file.path = "a\x1b[2J\n\"\xff\xc2\x9b";
  const report judged = judge({file}, make_machine({9, 0}));
  for (const std::string& out : {judged.text(), judged.json()}) {
    CHECK(out.find_first_of("\x1b\xff\x9b") == std::string::npos);
    CHECK(out.find("a\\u001b[2J\\u000a") != std::string::npos);
  }
}

TEST_CASE("the selected target is the program's own, and a pattern that matches nothing is no pass") {
  std::vector<binary> files{make_binary({"sm_90"}, file_role::library),
                            make_binary({"compute_75"}, file_role::library)};
  files[0].path = "libcublas.so.13";
  CHECK(judge(files, make_machine({9, 0})).selected(0) == target{"compute_75"});
  policy settings;
  settings.only = {"typo"};
  CHECK(judge(files, make_machine({9, 0}), settings).verdict == verdict::uncertain);
}

TEST_CASE("LTO that fits leaves an object open, and fails a program") {
  CHECK(judge({make_binary({"lto_80"}, file_role::object)}, make_machine({8, 6})).verdict == verdict::uncertain);
  CHECK(judge({make_binary({"lto_90"}, file_role::object)}, make_machine({8, 6})).verdict == verdict::fails);
  CHECK(judge({make_binary({"lto_80"})}, make_machine({8, 6})).verdict == verdict::fails);
}

// Each damaged or mismatched model gets an error that names the file and the cause.

#include "classify_fixture.hpp"
#include "under_caps.hpp"

namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class ClassifyFiles : public Classify {
 protected:
  void expect_refused(const std::string& message) const {
    EXPECT_EQ(run("photo.png --json"), 1) << message;
    EXPECT_THAT(read("err"), HasSubstr(message));
    EXPECT_EQ(read("out"), "");
  }

  void expect_file_refused(const std::string& name, const std::string& bytes, const std::string& message) const {
    write("my model/" + name, bytes);
    expect_refused(name + ": " + message);
  }

  /// Each case is a change to the file, and the message.
  void expect_changes_refused(const std::string& name,
                              const std::vector<std::pair<const char*, const char*>>& cases) const {
    const json original = json::parse(read("my model/" + name));
    for (const auto& [change, message] : cases) {
      json changed = original;
      changed.merge_patch(json::parse(change));
      write("my model/" + name, changed.dump());
      expect_refused(message);
    }
  }
};

TEST_F(ClassifyFiles, Missing) {
  std::filesystem::rename(path("my model/model.safetensors"), path("my model/pytorch_model.bin"));
  expect_refused("pytorch_model.bin cannot be read here");
  std::filesystem::remove(path("my model/pytorch_model.bin"));
  expect_refused("model.safetensors: No such file");
  expect_file_refused("model.safetensors.index.json", R"({"weight_map": {"a": "../photo.png"}})",
                      "\"weight_map.a\" is");
  write("my model/model.safetensors.index.json", R"({"weight_map": {"a": "second.safetensors"}})");
  expect_refused("second.safetensors: No such file");
  for (const std::string name : {"preprocessor_config.json", "config.json"}) {
    std::filesystem::remove(path("my model/" + name));
    expect_refused("my model/" + name + ": No such file");
  }
  std::filesystem::remove_all(path("my model"));
  expect_refused("my model: it is not a folder");
}

TEST_F(ClassifyFiles, DamagedWeights) {
  const std::string whole = model.safetensors();
  const auto replaced = [&](const std::string& from, const std::string& to) {
    return std::string(whole).replace(whole.find(from), from.size(), to);
  };
  for (const auto& [bytes, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "it is empty"},
           {"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 9\n", "it is a Git LFS pointer"},
           {"<!DOCTYPE html><title>Not found</title>", "it is not a safetensors file"},
           {"PK\3\4 and so on", "it is a PyTorch or zip archive"},
           {whole.substr(0, 5), "it is not a safetensors file"},
           {whole.substr(0, 100), "it is cut short"},
           {whole.substr(0, whole.size() - 1), "it is cut short"},
           {std::string(whole).replace(0, 8, 8, '\xFF'), "it is cut short"},
           {whole + "more", "it is damaged: its tensors overlap, or leave bytes over"},
           {replaced("[28,700]", "[24,696]"), "it is damaged: its tensors overlap"},
           {replaced("[28,700]", "[700,28]"), "its header is damaged at \"classifier.weight\""},
           {replaced("\"shape\"", "?shape\""), "its header is damaged"},
           {replaced("\"shape\"", "\"shope\""), "its header is damaged"},
           {replaced("F32", "F16"), "\"classifier.bias\" is damaged"},
           {replaced("F32", "I32"), "\"classifier.bias\" is I32, but only F32, F16 and BF16"},
       }) {
    expect_file_refused("model.safetensors", bytes, message);
  }
  TinyVit poisoned = model;
  poisoned.weights["vit.encoder.layer.0.output.dense.weight"].values[5] = NAN;
  save(poisoned);
  expect_refused("the model gives NaN or infinity: its weights are damaged");
}

TEST_F(ClassifyFiles, ATensorsNameStaysText) {
  const std::string header = R"({"\u001b[2J\u009b": {"dtype": "F32", "shape": [], "data_offsets": [1, 0]}})";
  expect_file_refused("model.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header,
                      R"(its header is damaged at "\x1b[2J\x9b")");
}

TEST_F(ClassifyFiles, PastALimit) {
  const auto expect_quick_refusal = [&](const std::string& name, const std::string& start, const char* message) {
    write("my model/" + name, start);
    // Sparse, so that it takes no room.
    if (start.size() < 100) std::filesystem::resize_file(path("my model/" + name), 1 << 29);
    anydev::under_caps([&] { expect_refused(name + ": " + message); });
  };
  expect_quick_refusal("model.safetensors", std::string("\0\0\0\x10\0\0\0\0{", 9), "it has more than 16 MiB of JSON");
  expect_quick_refusal("config.json", "{", "it has more than 16 MiB of JSON");
  json deep = model.config;
  deep["id2label"]["0"] = "here";
  std::string text = deep.dump();
  text.replace(text.find("\"here\""), 6, std::string(1'000'000, '[') + std::string(1'000'000, ']'));
  expect_quick_refusal("config.json", text, "its JSON nests more than 64 levels deep");
}

TEST_F(ClassifyFiles, ABackbone) {
  write("my model/model.safetensors", model.safetensors("F32", "vit."));
  expect_refused("this is a backbone");
}

TEST_F(ClassifyFiles, AnotherModelsConfiguration) {
  expect_changes_refused(
      "config.json",
      {
          {R"({"hidden_size": 48})", "has the shape [24, 3, 4, 6], but config.json calls for [48, 3, 4, 6]"},
          {R"({"intermediate_size": 1000000})", "has the shape [50, 24], but config.json calls for [1000000, 24]"},
          {R"({"id2label": {"7": "hen"}})",
           R"("classifier.weight" has the shape [7, 24], but config.json calls for [8, 24])"},
          {R"({"num_hidden_layers": 3})", R"(the weights lack "vit.encoder.layer.2.)"},
          {R"({"num_hidden_layers": 1})", R"(it has "vit.encoder.layer.1.)"},
          {R"({"qkv_bias": false})", R"(key.bias", for which config.json has no place)"},
          {R"({"image_size": 24})", R"("size" is {"height":20,"width":27}, but config.json's "image_size" is 24 x 24)"},
          {R"({"model_type": "swin"})", R"(config.json: "model_type" is "swin", but only "vit")"},
      });
}

TEST_F(ClassifyFiles, BadConfiguration) {
  expect_changes_refused(
      "config.json",
      {
          {R"({"model_type": null})", R"("model_type" is missing)"},
          {R"({"hidden_act": "mish"})", R"("hidden_act" is "mish", but only gelu)"},
          {R"({"hidden_size": "24"})", R"("hidden_size" is "24", but should be a number)"},
          {R"({"hidden_size": 1e30})", "should be a whole number from 1 to"},
          {R"({"num_attention_heads": 0})", R"("num_attention_heads" is 0, but should be a whole number)"},
          {R"({"num_attention_heads": 5})", R"(should divide "hidden_size")"},
          {R"({"num_channels": 4})", "a photo has 1 or 3"},
          {R"({"patch_size": 21})", R"(should be no larger than "image_size")"},
          {R"({"id2label": {"3": null, "9": "dog"}})", R"("id2label.3" is missing)"},
      });
  expect_file_refused("config.json", model.config.dump().substr(0, 40),
                      "it is not JSON in UTF-8: parse error at line 1");
  expect_file_refused("config.json", "[]", "it should hold a JSON object");
}

TEST_F(ClassifyFiles, BadPreprocessing) {
  expect_changes_refused(
      "preprocessor_config.json",
      {
          {R"({"resample": 6})", R"(preprocessor_config.json: "resample" is 6)"},
          {R"({"size": {"width": -1}})", R"("size.width" is -1)"},
          {R"({"do_center_crop": true, "crop_size": 16})",
           R"("crop_size" is 16, but config.json's "image_size" is 27 x 20)"},
          {R"({"image_mean": [0.5, 0.5]})", "a list of 3"},
          {R"({"image_std": [1, 0, 1]})", "should not hold a zero"},
          {R"({"do_normalize": "false"})", "should be true or false"},
          {R"({"image_processor_type": "ConvNextImageProcessor"})", R"(is "ConvNextImageProcessor", but only)"},
      });
}

}  // namespace

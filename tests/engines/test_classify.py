"""examples/classify beside the transformers library, from the same files."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from transformers.image_utils import load_image


@pytest.fixture(scope="module")
def photos(build_dir):
    """The sample photos that scikit-image ships."""
    target = build_dir / "sample-photos"
    if not (target / "skimage").is_dir():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", target, "scikit-image==0.26.0"], check=True)
    return target / "skimage" / "data"


@pytest.fixture(scope="module")
def current_mesa(source_dir, build_dir):
    """Variables that make conda-forge's lavapipe the only Vulkan driver."""
    prefix = build_dir / "peers" / "lavapipe"
    subprocess.run([source_dir / "scripts" / "install-from-conda-forge.sh", prefix, "mesa-lavapipe=26.2"], check=True)
    [driver] = prefix.glob("share/vulkan/icd.d/lvp_icd.*.json")
    return {"VK_DRIVER_FILES": str(driver), "VK_ICD_FILENAMES": str(driver)}


@pytest.fixture(scope="module")
def classify(build_dir):
    def run(model, files, device="cpu", dtype="f32", variables=None):
        command = [build_dir / "bin" / "classify", model, *files, "--device", device, "--dtype", dtype, "--logits"]
        output = subprocess.check_output(command, env=os.environ | (variables or {}))
        results = [json.loads(line) for line in output.splitlines()]
        ran_on = [(result["device"].split(":")[0], result["dtype"]) for result in results]
        assert ran_on == [(device.split(":")[0], dtype)] * len(files)
        return results

    return run


def their_logits(folder, files, processor=transformers.ViTImageProcessorPil):
    model = transformers.ViTForImageClassification.from_pretrained(folder, dtype=torch.float32)
    images = [load_image(str(file)).convert("L" if model.config.num_channels == 1 else "RGB") for file in files]
    with torch.inference_mode():
        return model(**processor.from_pretrained(folder)(images, return_tensors="pt")).logits.numpy()


def assert_close(results, expected, within):
    np.testing.assert_allclose([result["logits"] for result in results], expected, rtol=0, atol=within)


@pytest.fixture(scope="module")
def real_model(photos):
    files = ["config.json", "preprocessor_config.json", "model.safetensors"]
    folder = snapshot_download("google/vit-base-patch16-224", allow_patterns=files)
    shown = [photos / name for name in ("rocket.jpg", "chelsea.png", "coffee.png", "camera.png")]
    return folder, shown, their_logits(folder, shown)


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
@pytest.mark.parametrize("device", ["cpu", "vulkan:software"])
def test_the_real_model_agrees_with_transformers(classify, real_model, request, device, dtype):
    folder, shown, expected = real_model
    count, variables = (len(shown), {}) if device == "cpu" else (1, request.getfixturevalue("current_mesa"))
    results = classify(folder, shown[:count], device, dtype, variables)
    names = transformers.ViTConfig.from_pretrained(folder).id2label
    assert [result["labels"][0]["label"] for result in results] == [names[row.argmax()] for row in expected[:count]]
    assert_close(results, expected[:count], {"f32": 1e-3, "f16": 0.05, "bf16": 0.5}[dtype])


def tiny_model(**changes):
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 48, "num_hidden_layers": 2}
    torch.manual_seed(0)
    model = transformers.ViTForImageClassification(
        transformers.ViTConfig(**sizes | {"image_size": 32, "patch_size": 8, "num_labels": 5} | changes)
    )
    # As they start out, the biases are zero and the norms do nothing.
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.2 * torch.randn_like(parameter)
    return model


VIT, DEIT, CLIP = (
    transformers.ViTImageProcessorPil,
    transformers.DeiTImageProcessorPil,
    transformers.CLIPImageProcessorPil,
)

# The model's configuration, the processor's class, and its file, from which all else is left out.
CASES = {
    "defaults": ({"image_size": 224, "patch_size": 16, "num_labels": 2}, VIT, {}),
    "oblong": ({"image_size": [30, 50], "patch_size": [7, 8]}, VIT, {"size": {"height": 30, "width": 50}}),
    "no_qkv_bias": ({"qkv_bias": False, "layer_norm_eps": 0.01}, VIT, {"size": 32, "image_mean": [0.1, 0.5, 0.8]}),
    "grey": ({"num_channels": 1}, VIT, {"size": 32, "image_mean": [0.3], "image_std": [0.4]}),
    "unnormalised": ({}, VIT, {"size": 32, "do_normalize": False, "rescale_factor": 0.01}),
    "unrescaled": ({}, VIT, {"size": 32, "do_rescale": False, "image_mean": 120, "image_std": 70}),
    "only_cropped": ({}, VIT, {"do_resize": False, "do_center_crop": True, "crop_size": 32}),
    "padded": ({}, VIT, {"size": {"shortest_edge": 25}, "do_center_crop": True, "crop_size": 32}),
    "deit": ({"image_size": 224, "patch_size": 32}, DEIT, {"feature_extractor_type": "DeiTFeatureExtractor"}),
    "clip": ({}, CLIP, {"image_processor_type": "CLIPImageProcessorFast", "size": 37, "crop_size": 32}),
}
CASES |= {f"resample_{number}": ({}, VIT, {"size": 32, "resample": number}) for number in range(6)}
CASES |= {
    name: ({"hidden_act": name}, VIT, {"size": 32})
    for name in ("gelu_python", "gelu_new", "gelu_fast", "gelu_accurate", "gelu_pytorch_tanh", "relu", "silu", "swish")
}


@pytest.mark.parametrize("case", CASES)
def test_a_tiny_model_agrees_with_transformers(classify, photos, tmp_path, case):
    changes, processor, settings = CASES[case]
    tiny_model(**changes).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    Image.open(photos / "astronaut.png").crop((200, 100, 213, 121)).save(tmp_path / "small.png")
    files = [photos / "rocket.jpg", photos / "chelsea.png", tmp_path / "small.png"]
    assert_close(classify(tmp_path, files), their_logits(tmp_path, files, processor), 2e-5)


@pytest.mark.parametrize("form", ["float16", "bfloat16", "shards", "state_dict"])
def test_each_way_of_saving_weights(classify, photos, tmp_path, form):
    model = tiny_model().to(getattr(torch, form, torch.float32))
    model.save_pretrained(tmp_path, max_shard_size="20KB" if form == "shards" else "1GB")
    assert (tmp_path / "model.safetensors").exists() == (form != "shards")
    VIT(size=32).save_pretrained(tmp_path)
    files = [photos / "rocket.jpg"]
    expected = their_logits(tmp_path, files)
    if form == "state_dict":
        safetensors.torch.save_file(model.state_dict(), tmp_path / "model.safetensors")
    assert_close(classify(tmp_path, files), expected, 2e-5)


def test_each_kind_of_photo_gives_pillows_pixels(classify, photos, tmp_path):
    tiny_model().save_pretrained(tmp_path)
    VIT(size=32).save_pretrained(tmp_path)
    photo = Image.open(photos / "chelsea.png").crop((100, 50, 231, 147))
    files = [photos / "logo.png"]

    def save(image, name, **options):
        files.append(tmp_path / name)
        image.save(files[-1], **options)

    for mode in ("1", "L", "LA", "P", "RGBA"):
        save(photo.convert(mode), f"{mode}.png")
    for mode in ("L", "CMYK"):
        save(photo.convert(mode), f"{mode}.jpg")
    for subsampling in range(3):
        save(photo, f"progressive-{subsampling}.jpg", progressive=True, subsampling=subsampling)
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        save(photo, f"turned-{orientation}.jpg", exif=exif, xmp=b"<x/>")
        save(photo, f"turned-{orientation}.png", exif=exif)
    assert_close(classify(tmp_path, files), their_logits(tmp_path, files), 2e-5)


def test_the_commands_of_its_page(source_dir, build_dir, photos, tmp_path):
    tiny_model().save_pretrained(tmp_path / "FOLDER")
    VIT(size=32).save_pretrained(tmp_path / "FOLDER")
    shutil.copy(photos / "rocket.jpg", tmp_path / "photo.jpg")
    shutil.copy(photos / "chelsea.png", tmp_path / "more.png")
    (tmp_path / "build").symlink_to(build_dir)
    page = (source_dir / "docs/classify.md").read_text()
    make, once, serve, predict, health, swiglu = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()

    def run(line):
        return subprocess.check_output(line, shell=True, cwd=tmp_path, text=True)

    # Running it would configure this build again.
    assert "bin/classify" in run(f"cd {source_dir} && MAKEFLAGS=n {make}")
    assert "more.png: prepared" in run(once)
    assert run(swiglu).startswith("tensor([[")
    command = [*serve.split("#")[0].split(), "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(line for line in server.stdout if line.startswith("Listening")).split(":")[-1].strip()
            assert len(json.loads(run(predict.replace("8080", port)))["labels"]) == 5
            assert "dtype" in json.loads(run(health.replace("8080", port)))
        finally:
            server.kill()

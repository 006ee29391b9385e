"""What `anydev select --for` prints, handed to the real engines, which then compute on the CPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

GPUS = {
    "format": 1,
    "devices": [
        {"name": route, "class": "discrete", "routes": [route], "dtypes": {"f16": "native"}}
        for route in ("cuda:0", "cuda:1", "hip:0", "metal:0")
    ],
}


@pytest.fixture
def printed(anydev_command):
    def run(engine, *arguments, threads=1, machine=None):
        return subprocess.check_output(
            [anydev_command, "select", "--for", engine, *arguments, *(["--inventory", "-"] if machine else [])],
            input=json.dumps(machine),
            env=os.environ | {"ANYDEV_THREADS": str(threads)},
            text=True,
        )

    return run


@pytest.fixture
def handoff(printed):
    return lambda *arguments, **options: json.loads(printed(*arguments, "--json", **options))["handoff"]


@pytest.mark.parametrize(("dtype", "size"), [("auto", 4), ("f16", 2), ("bf16", 2)])
def test_pytorch_computes_on_the_device_in_the_dtype(handoff, dtype, size):
    import torch

    given = handoff("torch", "cpu", "--dtype", dtype)
    ones = torch.ones(4, 4, device=given["device"], dtype=getattr(torch, given["dtype"]))
    assert (ones @ ones).sum().item() == 64
    assert (ones.device.type, ones.element_size()) == ("cpu", size)


def test_pytorch_reads_the_names_of_gpus(printed):
    import torch

    read = [torch.device(printed("torch", name, machine=GPUS).strip()) for name in ("cuda:1", "hip:0", "metal:0")]
    assert [(device.type, device.index) for device in read] == [("cuda", 1), ("cuda", 0), ("mps", None)]


@pytest.mark.parametrize(("dtype", "size"), [("auto", 4), ("bf16", 2)])
def test_jax_computes_on_the_device_in_the_dtype(printed, handoff, dtype, size):
    import jax

    given = handoff("jax", "cpu", "--dtype", dtype)
    device = jax.local_devices(backend=given["platform"])[given["index"]]
    ones = jax.numpy.ones((4, 4), getattr(jax.numpy, given["dtype"]), device=device)
    product = ones @ ones
    assert (float(product.sum()), product.devices(), product.dtype.itemsize) == (64, {device}, size)
    assert device.local_hardware_id == given["index"]
    assert printed("jax", "cpu").strip() == str(device)


def test_onnx_runtime_runs_a_model_with_the_providers_and_threads(printed):
    import onnxruntime
    from onnx import TensorProto, helper

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [2]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Mul", ["x", "x"], ["y"])], "square", [x], [y])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])

    given = json.loads(printed("onnxruntime", "cpu", threads=3))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = given.pop("intra_op_num_threads")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, **given)
    assert session.run(None, {"x": np.array([2, 3], np.float32)})[0].tolist() == [4, 9]
    assert session.get_providers() == ["CPUExecutionProvider"]
    assert session.get_session_options().intra_op_num_threads == 3


@pytest.mark.parametrize("device", ["cuda:1", "hip:0", "metal:0"])
def test_onnx_runtime_knows_the_providers_of_gpus(handoff, device):
    import onnxruntime

    gpu, cpu = handoff("onnxruntime", device, machine=GPUS)["providers"]
    assert gpu != cpu
    assert {gpu, cpu} <= set(onnxruntime.get_all_providers())


@pytest.fixture(scope="module")
def tiny_llama(tmp_path_factory):
    """A one-layer model that answers anything with "z" after "z"."""
    import gguf

    width = 32
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    path = tmp_path_factory.mktemp("llama") / "tiny.gguf"
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(256)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.UNKNOWN] + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.BYTE] * 256)

    output = np.zeros((len(tokens), width), np.float32)
    output[tokens.index(f"<0x{ord('z'):02X}>")] = 1
    writer.add_tensor("output.weight", output)
    writer.add_tensor("token_embd.weight", np.ones_like(output))
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(width, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.eye(width, dtype=np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def complete(model, arguments):
    command = ["llama-completion", "--model", model, "--prompt", "a", "--n-predict", "5", "--temp", "0", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, check=False)


def test_llama_cpp_generates_with_the_arguments(printed, tiny_llama):
    run = complete(tiny_llama, printed("llama.cpp", "cpu", threads=3).split())
    assert run.returncode == 0, run.stderr
    assert "azzzzz" in run.stdout
    assert "n_threads = 3" in run.stderr


def test_llama_cpp_refuses_a_gpu_that_its_build_lacks(printed, tiny_llama):
    run = complete(tiny_llama, printed("llama.cpp", "cuda:1", machine=GPUS).split())
    assert run.returncode != 0
    assert "invalid device: CUDA1" in run.stderr


def test_llama_cpp_refuses_a_discrete_vulkan_gpu_that_it_does_not_find(printed, tiny_llama, monkeypatch):
    laptop = [
        {"name": "card", "class": "discrete", "routes": ["vulkan:0"]},
        {"name": "chip", "class": "integrated", "routes": ["vulkan:1"]},
    ]
    arguments = printed("llama.cpp", machine={"format": 1, "devices": laptop}).split()
    monkeypatch.setenv("GGML_VK_VISIBLE_DEVICES", "")
    run = complete(tiny_llama, arguments)
    assert run.returncode != 0
    assert "invalid value for main_gpu: 0" in run.stderr


def test_a_shell_gives_the_environment_to_pytorch(printed):
    script = printed("env", "cpu") + 'exec "$0" -c "import torch; print(torch.get_num_threads())"'
    assert subprocess.check_output(["sh", "-c", script, sys.executable], text=True) == "1\n"


def test_a_c_program_finds_the_placement_in_ggmls_own_list(build_dir, source_dir, tmp_path):
    engines = Path(sys.prefix)
    program = tmp_path / "embed_ggml"
    folders = [build_dir / "lib", engines / "lib"]
    subprocess.check_call(
        ["cc", "-std=c23", Path(__file__).with_name("embed_ggml.c"), "-o", program]
        + [f"-I{source_dir}/include", f"-I{engines}/include", "-lanydev_device", "-lggml", "-lggml-base"]
        + [flag for folder in reversed(folders) for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
    )
    assert subprocess.check_output([program, "cpu"], text=True) == "CPU: 4 9\n"

"""Choosing, as Python calls it. The rules themselves are tested in C++."""

import logging
import os
import threading
import time

import anydev
import pytest
from anydev import Device
from machines import calls

A100 = "nvidia name=A100 capability=80 multiprocessors=108 total=80 free=70"


def test_auto_is_the_cpu_without_a_warning_where_there_is_no_gpu(machine):
    machine()
    placement = anydev.select()
    assert (placement.device, placement.dtype, placement.info.threads) == (Device("cpu"), "f32", 8)
    assert not placement.degraded


def test_auto_is_the_best_gpu_and_leaves_the_driver_unstarted(machine):
    machine(f"nvidia {A100}")
    placement = anydev.select()
    assert (placement.device, placement.dtype, placement.info.name) == (Device("cuda:1"), "f16", "A100")
    assert [other.device for other in placement.runners_up] == [Device("cuda:0")]
    assert str(placement).startswith("cuda:1 (A100) in f16: ")
    assert calls(os.environ, os.getpid()) == ["spawn cuda"]


class bfloat16:
    """As NumPy and JAX have their scalar types."""


@pytest.mark.parametrize(
    ("request_", "options", "devices", "dtype"),
    [
        (None, {}, "cuda:1", "f16"),
        (0, {}, "cuda:0", "f16"),
        (Device("cpu"), {}, "cpu", "f32"),
        (" CUDA:7, cpu ", {}, "cpu", "f32"),
        ("auto", {"trained_in": "torch.bfloat16"}, "cuda:1", "bf16"),
        ("cuda:0", {"trained_in": bfloat16}, "cuda:0", "f32"),
        ("cpu", {"dtype": "half", "trained_in": None}, "cpu", "f16"),
        ("gpu", {"count": 2}, "cuda:1 cuda:0", "f16"),
        ("cuda:0,cuda:1", {"min_memory": "20 GiB"}, "cuda:1", "f16"),
        ("cuda:0,cuda:1", {"min_memory": 20 << 30}, "cuda:1", "f16"),
        ("cuda:0,cuda:1", {"min_memory": 20e9}, "cuda:1", "f16"),
        ("gpu,cpu", {"units": "cpu_only"}, "cpu", "f32"),
        ("cuda,cpu", {"needs": anydev.Features(shared_memory=256 << 10)}, "cpu", "f32"),
        (
            "gpu",
            {"engine": anydev.Engine(runtimes=["cuda"], architectures=["sm_75"], dtypes=["bf16"])},
            "cuda:0",
            "f32",
        ),
    ],
)
def test_each_argument_reaches_the_choice(machine, request_, options, devices, dtype):
    machine(f"nvidia {A100}")
    placement = anydev.select(request_, **options)
    assert (" ".join(map(str, placement.devices)), placement.dtype) == (devices, dtype)


@pytest.mark.parametrize(
    ("request_", "options", "words"),
    [
        ("cdua", {}, "cuda"),
        ("cuda\udcff", {}, r"\xff"),
        ("cpu\0", {}, r"\x00"),
        ("cpu", {"dtype": "f64"}, "f64"),
        ("cpu", {"dtype": "i32"}, "i32"),
        ("cpu", {"trained_in": "int8"}, "int8"),
        ("cpu", {"count": 0}, "count"),
        ("cpu", {"count": -1}, "count"),
        ("cpu", {"min_memory": 8}, "needs a unit"),
        ("cpu", {"min_memory": -1}, "not a memory size"),
        ("cpu", {"units": "gpu"}, "unknown compute units"),
        ("cpu", {"engine": "tensorflow"}, "torch, jax"),
    ],
)
def test_a_bad_argument_is_a_value_error_that_names_it(machine, request_, options, words):
    machine()
    with pytest.raises(ValueError) as caught:
        anydev.select(request_, **options)
    assert isinstance(caught.value, anydev.Error)
    assert caught.value.reason == "invalid_argument"
    assert words in str(caught.value)
    assert str(anydev.explain(request_, **options).error) == str(caught.value)


def test_an_error_has_a_reason_a_detail_and_a_remedy(machine):
    machine()
    with pytest.raises(anydev.Error) as caught:
        anydev.select("cuda")
    error = caught.value
    assert not isinstance(error, ValueError)
    assert (error.reason, str(error)) == ("no_driver", f"{error.detail}; {error.remedy}")
    assert "libcuda.so.1" in error.detail
    assert "install" in error.remedy


def test_a_fall_to_the_cpu_warns_at_the_callers_line(machine):
    machine("cuda.init=803 nvidia apis=cuda")
    with pytest.warns(anydev.CpuFallbackWarning, match="using the CPU: .*differ in version.*reboot") as caught:
        placement = anydev.select()
    assert [warning.filename for warning in caught] == [__file__]
    assert (placement.degraded, placement.lost_gpu.reason) == (True, "driver_mismatch")


def test_explain_neither_raises_nor_warns(machine):
    machine("cuda.init=803 nvidia apis=cuda")
    report = anydev.explain()
    assert isinstance(report.placement, anydev.Placement)
    assert (report.placement.degraded, report.error) == (True, None)
    report = anydev.explain("cuda")
    assert (report.placement, report.error.reason) == (None, "driver_mismatch")
    assert [problem.subject for problem in report.skipped] == ["cuda"]


def test_changes_to_os_environ_are_seen(machine, monkeypatch):
    machine(f"nvidia {A100}")
    anydev.discover()
    assert Device.cuda().describe().name == "Tesla T4"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert Device.cuda().describe().name == anydev.select("cuda:0").info.name == "A100"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert anydev.explain("cuda").error.reason == "hidden"
    monkeypatch.setenv("ANYDEV_DEVICE", "cpu")
    assert anydev.select().device.is_cpu


def test_a_saved_inventory_replays_the_choice_with_no_hardware(machine):
    machine(f"intel {A100}")
    saved = anydev.discover().to_json()
    machine()
    inventory = anydev.Inventory.from_json(saved)
    assert anydev.select(inventory=inventory).info.name == "A100"
    assert anydev.explain("integrated", inventory=inventory).placement.device.is_wgpu
    assert calls(os.environ, os.getpid()) == []
    with pytest.raises(anydev.InvalidArgument):
        anydev.Inventory.from_json("{}")


def test_other_threads_run_while_a_driver_is_asked(machine, monkeypatch):
    machine("cuda.fault=hang nvidia apis=cuda")
    monkeypatch.setenv("ANYDEV_PROBE_TIMEOUT", "2")
    asking = threading.Thread(target=anydev.explain, args=["cuda"])
    asking.start()
    while asking.is_alive() and not calls(os.environ, os.getpid()):
        time.sleep(0.01)
    assert asking.is_alive()
    asking.join()


def test_a_program_ends_cleanly_while_a_daemon_thread_chooses(machine, monkeypatch, python):
    machine("cuda.fault=hang nvidia apis=cuda")
    monkeypatch.setenv("ANYDEV_PROBE_TIMEOUT", "1")
    # The process lingers after the interpreter's end, until the thread has given up on the driver and logged that.
    code = """
        import ctypes
        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(libc.sleep, 2, None)
        import anydev, threading, time
        threading.Thread(target=anydev.select, daemon=True).start()
        time.sleep(0.2)
    """
    assert python(code).stderr == ""


def test_the_log_goes_to_the_logger_anydev(machine, caplog):
    machine("nvidia")
    with caplog.at_level(logging.INFO, "anydev"):
        placement = anydev.select(dtype="bf16")
    assert placement.notes
    assert caplog.record_tuples == [("anydev", logging.INFO, line) for line in [str(placement), *placement.notes]]


def test_the_log_goes_to_standard_error_only_with_the_variable(machine, monkeypatch, python):
    machine()
    assert python("import anydev; anydev.select()").stderr == ""
    monkeypatch.setenv("ANYDEV_LOG", "1")
    assert python("import anydev; anydev.select()").stderr.startswith("anydev: cpu (")

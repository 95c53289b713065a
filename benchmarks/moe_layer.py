"""Times the swiglu layer in PyTorch, replayed as a CUDA graph: the peer of docs/learn/moe-layer.md.

    python3 benchmarks/moe_layer.py 16 512 4096      # tokens on each of 8 ranks
"""
import statistics
import sys

import torch

RANKS, EXPERTS, TOP_K, HIDDEN, INNER = 8, 128, 8, 2048, 768
ROUNDS = 50


def uniform(*shape, scale=1.0):
    return ((2 * torch.rand(*shape, device="cuda") - 1) * scale).bfloat16()


def layer(x, ids, weights, gate_up, down):
    experts, order = ids.flatten().sort()
    ends = torch.searchsorted(experts, torch.arange(1, EXPERTS + 1, device="cuda"), out_int32=True)
    gate, up = torch._grouped_mm(x[order // TOP_K], gate_up, offs=ends).chunk(2, dim=1)
    y = torch._grouped_mm(torch.nn.functional.silu(gate) * up, down, offs=ends)
    places = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device="cuda"))
    return torch.bmm(weights.unsqueeze(1), y[places].view(len(x), TOP_K, HIDDEN)).squeeze(1)


def milliseconds(graph):
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(200_000)  # As in Gradus, the graph is queued before its time starts.
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return start.elapsed_time(end)


gate_up = uniform(EXPERTS, 2 * INNER, HIDDEN, scale=HIDDEN**-0.5).transpose(1, 2)
down = uniform(EXPERTS, HIDDEN, INNER, scale=INNER**-0.5).transpose(1, 2)
print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
for tokens in map(int, sys.argv[1:]):
    scores, ids = torch.rand(RANKS * tokens, EXPERTS, device="cuda").topk(TOP_K)
    inputs = uniform(RANKS * tokens, HIDDEN), ids, scores.softmax(dim=1).bfloat16(), gate_up, down
    layer(*inputs)  # Loads the kernels, which a capture must not do.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        layer(*inputs)
    ms = statistics.median(milliseconds(graph) for _ in range(ROUNDS))
    print(f"{tokens:6} tokens a rank: {ms:.3f} ms, {6e-9 * ids.numel() * HIDDEN * INNER / ms:.0f} TFLOP/s")

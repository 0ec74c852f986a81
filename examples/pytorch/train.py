"""A training loop that tells Goodput how fast it goes, and how long it spends copying."""

import time

import torch
from prometheus_client import Counter, start_http_server
from torch.utils.data import DataLoader, TensorDataset

# job.yaml names this port and this counter. With several processes in a pod, let the one with
# LOCAL_RANK 0 serve them.
PORT = 8000
SAMPLES = Counter("train_samples_total", "Samples that this pod has trained on.")
# Goodput knows this one by its name.
COPYING = Counter("goodput_copy_seconds_total", "Time spent copying batches to the GPU.")


def main() -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    data = TensorDataset(torch.randn(8192, 512), torch.randint(10, (8192,)))
    loader = DataLoader(data, batch_size=256, shuffle=True, pin_memory=device.type == "cuda")
    model = torch.nn.Linear(512, 10).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    start_http_server(PORT)

    for epoch in range(10_000):
        for inputs, targets in loader:
            began = time.monotonic()
            inputs, targets = inputs.to(device), targets.to(device)
            COPYING.inc(time.monotonic() - began)

            loss = torch.nn.functional.cross_entropy(model(inputs), targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            # This waits for the GPU, so only finished work counts, and none is timed as a copy.
            latest = loss.item()
            SAMPLES.inc(len(inputs))
        print(f"epoch {epoch}: loss {latest:.3f}", flush=True)


if __name__ == "__main__":
    main()

import shutil
import socket
import subprocess
import threading
import time
from dataclasses import replace

import loopback
import numpy as np
import psutil
import pytest
from PIL import Image

import classifiers
from classifiers import Dataset, InputError, Job, Split, load, run, using
from classifiers.execution.worker import Worker, WorkerFailure
from classifiers.linalg import distributed_gram
from classifiers.model_selection.search import search
from classifiers.utils import progress
from reml_gui.workers import tasks

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")
FOLDS = Split(folds=4)
ENDLESS = Job(
    "example:digits", "mlp", parameters={"epochs": 100_000, "patience": None}, split=FOLDS
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        loopback.cluster(tmp_path_factory.mktemp("cluster")) as started,
        distributed.Client(started.address, set_as_default=False) as started.client,
    ):
        started.client.wait_for_workers(2, 60)
        yield started


def by_worker(cluster, question):
    return list(cluster.client.run(lambda dask_worker: question(dask_worker)).values())


def executed(cluster):
    return np.array(by_worker(cluster, lambda worker: worker.state.executed_count))


def running(cluster):
    return sum(by_worker(cluster, lambda worker: worker.state.executing_count))


def both(cluster, work):
    """Its answer here, and on the cluster, where each worker must have had a share."""
    before = executed(cluster)
    with using(scheduler=cluster.address):
        there = work()
    assert (executed(cluster) > before).all()
    return work(), there


@pytest.mark.slow
def test_folds_and_comparisons_give_the_same_results(cluster):
    job = Job("example:wine", "mlp", parameters={"hidden": 16, "epochs": 5}, split=FOLDS)
    here, there = both(cluster, lambda: run(job))
    assert np.allclose(here.probabilities, there.probabilities, atol=1e-4)
    assert here.parameters == there.parameters and here.train_accuracy == there.train_accuracy
    names = ["fisher", "svm", "elm", "cnn"]
    here, there = both(
        cluster, lambda: classifiers.compare(Job("example:wine", "elm"), None, names)
    )
    assert here.failures == there.failures and list(there.failures) == ["CNN"]
    accuracies = [
        {s.name: s.accuracy for s in comparison.standings} for comparison in (here, there)
    ]
    assert accuracies[0] == accuracies[1] and len(accuracies[0]) == 3


def test_tuning_tries_the_same_settings(cluster):
    job, data = Job("", "svm"), load("example:iris")
    here, there = both(cluster, lambda: search(job, data, 600, 20).trials)
    assert [(t.parameters, t.score) for t in here] == [(t.parameters, t.score) for t in there]
    assert len(there) > 15


def test_a_region_test_on_photographs_that_the_workers_cannot_see(cluster, tmp_path):
    digits, folder = load("example:digits"), tmp_path / "private-files"
    for number, (row, label) in enumerate(zip(digits.X[:120], digits.y, strict=False)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(15 * row.reshape(8, 8)).resize((48, 48), Image.Resampling.BICUBIC)
        image.save(folder / f"{label}/{number}.png")
    with pytest.raises(FileNotFoundError):
        cluster.client.run(open, str(folder / "0/0.png"))
    data = load(folder, size="12x12")
    assert data.read_original
    job = Job("", "elm", parameters={"hidden": 200}, regions=["centre@2", "saliency"])
    here, there = both(cluster, lambda: classifiers.region_test(job, data, 2))
    assert here.summary() == there.summary()


def test_the_workers_compute_the_pretrained_features(
    real_weights, cluster, small_album, tmp_path, monkeypatch
):
    job = Job(small_album, "fisher", split=Split(folds=2))
    monkeypatch.setenv("REML_CACHE", str(tmp_path / "first"))
    here = run(job)
    monkeypatch.setenv("REML_CACHE", str(tmp_path / "second"))
    monkeypatch.setattr("classifiers.features.processor.local_network", None)
    with using(scheduler=cluster.address):
        there = run(job)
    assert there.features == "pretrained"
    assert np.array_equal(there.probabilities, here.probabilities)


def test_the_data_is_sent_once(cluster):
    rng = np.random.default_rng(0)
    data = Dataset(rng.normal(size=(3000, 1000)), np.arange(3000) % 2)
    received = sum(by_worker(cluster, lambda worker: worker.state.transfer_incoming_count_total))
    with loopback.meter(cluster.address) as meter, using(scheduler=meter.address):
        for seed in range(2):
            run(Job("", "naive-bayes", split=Split(folds=8, seed=seed)), data)
    assert data.X.nbytes < meter.sent < 1.1 * data.X.nbytes
    after = sum(by_worker(cluster, lambda worker: worker.state.transfer_incoming_count_total))
    assert 1 <= after - received <= 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "hidden", "precision"),
    [
        ("ELMClassifier", 400, "auto"),
        ("MLELMClassifier", (30, 400), "float32"),
        ("ELMClassifier", 200, "float64"),
    ],
)
def test_one_fit_is_split_by_adding_gram_matrices(cluster, monkeypatch, kind, hidden, precision):
    monkeypatch.setattr(distributed_gram, "WORTH_SENDING", 0)
    X = np.random.default_rng(0).normal(size=(120_000 if precision == "auto" else 40_000, 8))
    y = (X[:, 0] * X[:, 1] > 0) + (X[:, 2] > 1).astype(int)
    model = getattr(classifiers, kind)(hidden, precision=precision)
    here, there = both(cluster, lambda: model.fit(X, y).predict_proba(X[:3000]))
    assert np.abs(here - there).max() < (1e-6 if precision == "float64" else 0.02)
    assert (there.argmax(1) == y[:3000]).mean() > 0.7  # The largest class has half.


def test_stop_ends_the_workers_tasks(cluster):
    worker = Worker()

    def stop():
        loopback.until(lambda: running(cluster) == 2)
        worker.kill()

    (stopper := threading.Thread(target=stop)).start()
    with pytest.raises(WorkerFailure):
        worker.call(tasks.using, "auto", cluster.address, tasks.Task(run, ENDLESS))
    stopper.join()
    worker.close()
    loopback.until(lambda: not running(cluster), 10)


def test_an_interruption_or_the_end_of_a_budget_ends_them_too(cluster):
    def interrupt(stage, done):
        if running(cluster) == 2:
            raise KeyboardInterrupt

    with using(scheduler=cluster.address):
        with pytest.raises(KeyboardInterrupt), progress.listen(interrupt):
            run(ENDLESS)
        loopback.until(lambda: not running(cluster), 10)
        start = time.monotonic()
        tuning = search(Job("", "mlp", parameters={"epochs": 20}), load("example:iris"), 1.0)
        assert tuning.trials and time.monotonic() - start < 15
        loopback.until(lambda: not running(cluster), 10)


def test_the_command_takes_a_scheduler(cluster, reml):
    line, before = "train example:iris --model elm --folds 4 --json", executed(cluster)
    assert reml(f"{line} --scheduler {cluster.address}")["confusion"] == reml(line)["confusion"]
    assert (executed(cluster) > before).all()


@pytest.mark.slow
def test_a_worker_killed_in_mid_run_costs_only_time(cluster):
    job = replace(ENDLESS, parameters={"epochs": 25, "hidden": 64}, split=Split(folds=6))
    victims = []

    def kill_the_one_that_got_the_data(stage, done):
        if not victims and running(cluster) == 2:
            asked = cluster.client.run(
                lambda dask_worker: (
                    psutil.Process().pid,
                    dask_worker.state.transfer_incoming_count_total,
                )
            )
            victims.append(min(asked.values(), key=lambda answer: answer[1])[0])
            next(worker for worker in cluster.workers if worker.pid == victims[0]).kill()

    with using(scheduler=cluster.address), progress.listen(kill_the_one_that_got_the_data):
        there = run(job)
    assert victims and len(cluster.client.nthreads()) == 1
    assert there.accuracy == pytest.approx(run(job).accuracy, abs=0.003)


def test_losing_the_scheduler_is_said(cluster):
    def kill(stage, done):
        if stage.endswith("cluster"):
            cluster.scheduler.kill()

    with (
        pytest.raises(InputError, match="was lost"),
        using(scheduler=cluster.address),
        progress.listen(kill),
    ):
        run(ENDLESS)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("classifiers.execution.cluster.PATIENCE", 1)


def test_an_unreachable_scheduler(reml, impatient):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        error = reml(f"compare example:iris --scheduler {address}", 2)
    assert f"Cannot reach a Dask scheduler at '{address}'" in error and error.count("\n") == 1
    assert "Cannot reach" in reml("compare example:iris --scheduler nonsense://", 2)


@pytest.mark.skipif(not shutil.which("openssl"), reason="It makes its certificate with openssl.")
def test_tls_as_the_manual_sets_it_up(tmp_path, impatient):
    import dask

    key, cert = str(tmp_path / "key.pem"), str(tmp_path / "cert.pem")
    words = ["openssl", "req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=reml"]
    subprocess.run([*words, "-keyout", key, "-out", cert], check=True, capture_output=True)
    files = {"ca_file": cert}
    for role in ("scheduler", "worker", "client"):
        files |= {f"{role}.cert": cert, f"{role}.key": key}
    named = {
        f"DASK_DISTRIBUTED__COMM__TLS__{n.replace('.', '__').upper()}": p for n, p in files.items()
    }
    with loopback.cluster(tmp_path, 0, "tls", named) as started:
        with pytest.raises(InputError, match="Cannot reach"), using(scheduler=started.address):
            pass
        with (
            dask.config.set({f"distributed.comm.tls.{name}": path for name, path in files.items()}),
            pytest.raises(InputError, match="has no worker"),
            using(scheduler=started.address),
        ):
            pass


def test_no_port_is_opened_by_default():
    def ports():
        return {c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"}

    before, seen = ports(), set()
    with progress.listen(lambda stage, done: seen.update(ports())):
        assert run(Job("example:iris", "fisher", split=FOLDS)).accuracy > 0.9
    assert seen <= before

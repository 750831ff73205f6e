import json
import os
import re
import sys
from contextlib import ExitStack
from functools import partial
from itertools import count
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
import yaml
from support.deploy import DEPLOY, TOKENS, eventually, output, read, tool
from support.kafka_rig import Process, free_ports, tellstream
from support.simulated import werewolf_game

from tellstream.streams.metrics import Metrics

SERVICES = read("compose.yaml")["services"]
RULES = [rule for group in read("prometheus/alerts.yaml")["groups"] for rule in group["rules"]]
BOARD = [target["expr"] for panel in read("grafana/board.json")["panels"] for target in panel["targets"]]
METRICS = set(re.findall(r"\b(?:tellstream|process)_\w+", " ".join(BOARD + [rule["expr"] for rule in RULES])))


def test_every_metric_in_the_rules_and_the_board_exists():
    exported = set()
    for family in Metrics().registry.collect():
        exported |= {sample.name for sample in family.samples} or {family.name}
    # The process collector reads /proc, which only Linux has.
    wanted = {name for name in METRICS if sys.platform == "linux" or name.startswith("tellstream")}
    assert wanted
    assert wanted <= exported


def test_promtool_accepts_the_configuration_and_every_alert_fires_when_it_should():
    output(tool("promtool"), "check", "config", "--syntax-only", DEPLOY / "prometheus/prometheus.yaml")
    output(tool("promtool"), "test", "rules", DEPLOY / "prometheus/alerts_test.yaml")
    tested = (DEPLOY / "prometheus/alerts_test.yaml").read_text()
    assert [rule["alert"] for rule in RULES if rule["alert"] not in tested] == []


def test_compose_needs_its_secrets_and_publishes_only_on_loopback():
    command = (
        tool("docker-compose"),
        "--env-file",
        os.devnull,
        "-f",
        DEPLOY / "compose.yaml",
        "config",
        "--format=json",
    )
    with pytest.raises(AssertionError, match="required variable"):
        output(*command, env={})
    services = json.loads(output(*command, env=TOKENS | {"GRAFANA_PASSWORD": "secret"}))["services"].values()
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    mounted = {
        mount["source"] for service in services for mount in service.get("volumes", []) if mount["type"] == "bind"
    }
    assert mounted
    assert mounted <= set(map(str, DEPLOY.rglob("*")))


def test_a_real_api_server_admits_the_manifests_as_restricted_pods(tmp_path):
    api_server, kubectl, etcd = map(tool, ("kube-apiserver", "kubectl", "etcd"))
    port = free_ports(3)
    client, peer = (f"http://127.0.0.1:{port + step}" for step in (1, 2))
    key, users = tmp_path / "key.pem", tmp_path / "users.csv"
    output(tool("openssl"), "genrsa", "-out", key, "2048")
    users.write_text("token,admin,admin,system:masters\n")
    store = f"""--data-dir={tmp_path}/etcd --listen-client-urls={client} --advertise-client-urls={client}
        --listen-peer-urls={peer}"""
    server = f"""--etcd-servers={client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
        --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --cert-dir={tmp_path}
        --token-auth-file={users} --service-account-issuer=test --service-account-key-file={key}
        --service-account-signing-key-file={key}"""
    target = f"""--kubeconfig={os.devnull} --server=https://127.0.0.1:{port} --token=token --cache-dir={tmp_path}/cache
        --certificate-authority={tmp_path}/apiserver.crt"""

    def control(*arguments):
        return output(kubectl, *target.split(), *arguments)

    with Process(etcd, *store.split()) as first, Process(api_server, *server.split()) as second:
        eventually(lambda: control("get", "--raw", "/readyz"), first, second)
        control("apply", "-k", DEPLOY / "kubernetes", "--validate=strict", "--warnings-as-errors")
        workloads = json.loads(control("get", "deployments,statefulsets", "-n", "tellstream", "-o", "json"))["items"]
    assert len(workloads) == 3
    for workload in workloads:
        (container,) = workload["spec"]["template"]["spec"]["containers"]
        service = SERVICES[workload["metadata"]["name"].removeprefix("tellstream-")]
        (listening,) = container["ports"]
        assert container["args"] == service["command"]
        assert f":{listening['containerPort']}/healthz" in service["healthcheck"]["test"][-1]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert container[probe]["httpGet"]["port"] == listening["name"]


@pytest.mark.kafka
def test_a_real_prometheus_scrapes_the_compose_commands_and_fills_the_board(kafka, prefix, tmp_path):
    prometheus = tool("prometheus")
    ports = dict(zip(("worker", "learner", "dashboard", "prometheus"), count(free_ports(4)), strict=False))
    config = read("prometheus/prometheus.yaml")
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (tmp_path / "token").write_text(TOKENS["TELLSTREAM_PUBLISH_TOKEN"])
    for job in config["scrape_configs"]:
        job.pop("dns_sd_configs", None)
        job["static_configs"] = [{"targets": [f"127.0.0.1:{ports[job['job_name'].removeprefix('tellstream-')]}"]}]
        if "authorization" in job:
            job["authorization"]["credentials_file"] = str(tmp_path / "token")
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))

    def get(name, path):
        with urlopen(f"http://127.0.0.1:{ports[name]}{path}", timeout=60) as reply:
            return json.load(reply)

    def query(expression):
        return get("prometheus", "/api/v1/query?" + urlencode({"query": expression}))["data"]["result"]

    with ExitStack() as stack:
        files = (f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/series")
        listen = f"--web.listen-address=127.0.0.1:{ports['prometheus']}"
        processes = [stack.enter_context(Process(prometheus, *files, listen))]
        for name in ("worker", "learner", "dashboard"):
            local = {"0.0.0.0": "127.0.0.1", "8000": ports[name], "/data": tmp_path / name}
            arguments = [local.get(word, word) for word in SERVICES[name]["command"]]
            env = {"TELLSTREAM_KAFKA": kafka, "TELLSTREAM_PREFIX": prefix, "TELLSTREAM_METRICS_PORT": str(ports[name])}
            processes.append(stack.enter_context(tellstream(*arguments, env=TOKENS | env)))
            eventually(partial(get, name, "/healthz"), *processes)
        eventually(partial(query, "sum(up) == 3"), *processes)

        events = werewolf_game("scraped")
        headers = {"Authorization": f"Bearer {TOKENS['TELLSTREAM_PUBLISH_TOKEN']}", "Content-Type": "application/json"}
        urlopen(Request(f"http://127.0.0.1:{ports['dashboard']}/events", json.dumps(events).encode(), headers)).close()
        counted = f'tellstream_events_total{{job="tellstream-worker"}} == {len(events)}'
        for expression in (counted, *METRICS, *BOARD):
            eventually(partial(query, expression.replace("$__rate_interval", "5m")), *processes)
        (group,) = get("prometheus", "/api/v1/rules")["data"]["groups"]
        assert [rule["health"] for rule in group["rules"]] == ["ok"] * len(RULES)
        assert not query('ALERTS{alertstate="firing"}')

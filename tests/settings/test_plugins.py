import pytest
import yaml

from argosy.core.apikinds import EVENT, NAMESPACE, POD
from tests.support.instance_plans import find, rendered
from tests.support.instances import instance
from tests.support.settings import Install, plugin

REPO_SERVER = "main-argocd-repo-server"


def additions(obj, *others):
    (patch,) = Install(obj, *others).plan(obj).patches
    assert patch.ref.name == REPO_SERVER
    return patch.obj["spec"]["template"]["spec"]


def test_the_sidecar_fits_the_repo_server_that_is_there():
    volume = {"name": "tools", "secret": {"secretName": "tools"}}
    pod = additions(
        plugin(volumes=[volume], volumeMounts=[{"name": "tools", "mountPath": "/tools"}], timeout="2m")
    )
    (sidecar,) = pod["containers"]
    mounts = {mount["mountPath"]: mount["name"] for mount in sidecar["volumeMounts"]}
    volumes = {each.pop("name"): each for each in pod["volumes"]}

    assert sidecar["image"] == "argocd:v3.4.3"
    assert (mounts["/var/run/argocd"], mounts["/home/argocd/cmp-server/plugins"]) == ("bin", "sockets")
    assert (volumes[mounts["/tools"]], volumes[mounts["/tmp"]]) == (
        {"secret": volume["secret"]},
        {"emptyDir": {}},
    )
    assert {"name": "ARGOCD_EXEC_TIMEOUT", "value": "120s"} in sidecar["env"]


def test_the_file_holds_what_argocd_reads_and_its_change_rolls_the_pod():
    obj = plugin(version="v1", image="tools:1", discover={"find": {"glob": "**/a"}}, preserveFileMode=True)
    (child,) = Install(obj).plan(obj).objects
    spec = {name: value for name, value in obj["spec"].items() if name != "image"}

    assert yaml.safe_load(child.obj["data"]["plugin.yaml"])["spec"] == spec
    assert additions(plugin()) == additions(plugin()) != additions(plugin(init={"command": ["true"]}))


def test_it_is_not_ready_while_the_pods_of_its_last_spec_run():
    before, after = (plugin(env=[{"name": "MODE", "value": mode}]) for mode in ("old", "new"))
    install = Install(before)
    pod = install.get("Deployment", REPO_SERVER)["spec"]["template"]["spec"]
    pod["containers"] += additions(before)["containers"]
    counts = dict.fromkeys(("observedGeneration", "replicas", "updatedReplicas", "availableReplicas"), 1)
    install.edit(REPO_SERVER, "Deployment", status=counts)

    assert install.plan(before).progress is None
    assert install.put(after).plan(after).progress.reason == "RollingOut"


def test_it_says_why_the_repo_servers_pods_do_not_come():
    about = {"kind": "ReplicaSet", "name": f"{REPO_SERVER}-5d9c"}
    refusal = EVENT.new("a", "argocd", reason="FailedCreate", message="exceeded quota", involvedObject=about)

    assert "Pods are refused: exceeded quota" in Install(plugin(), refusal).plan(plugin()).progress.message


def test_openshift_chooses_the_user_of_a_plugin_with_its_own_image():
    def user(*others):
        return additions(plugin(image="tools:1"), *others)["containers"][0]["securityContext"].get(
            "runAsUser"
        )

    assert user() == 999
    assert user(NAMESPACE.new("argocd", annotations={"openshift.io/sa.scc.uid-range": "1000/10"})) is None


def mounts_of(container):
    return {mount["mountPath"]: mount["name"] for mount in container["volumeMounts"]}


OWN_SOCKET = {
    "env": [{"name": "ARGOCD_ASK_PASS_SOCK", "value": "/mine/ask.sock"}],
    "volumes": [{"name": "mine", "emptyDir": {}}],
    "volumeMounts": [{"name": "mine", "mountPath": "/mine"}],
}


@pytest.mark.parametrize(("repo_server", "folder"), [({}, "/var/run/askpass"), (OWN_SOCKET, "/mine")])
def test_the_socket_for_git_credentials_is_shared_with_just_the_plugins_that_ask(repo_server, folder):
    plugins = [plugin("a", provideGitCreds=True, image="tools:1"), plugin("b")]
    objects = rendered(instance("argocd", repoServer=repo_server), *plugins)
    pod = find(objects, "Deployment", "argocd-repo-server")["spec"]["template"]["spec"]
    main, asking, other = pod["containers"]
    (socket,) = (variable["value"] for variable in main["env"] if variable["name"] == "ARGOCD_ASK_PASS_SOCK")

    assert socket.rpartition("/")[0] == folder
    assert mounts_of(main)[folder] == mounts_of(asking)[folder] and folder not in mounts_of(other)
    assert mounts_of(main)["/tmp"] not in mounts_of(asking).values()
    assert set(mounts_of(asking).values()) <= {volume["name"] for volume in pod["volumes"]}
    assert "/usr/bin/argocd" in mounts_of(asking)
    assert (
        "exec /var/run/argocd/argocd-cmp-server"
        in find(objects, "ConfigMap", asking["name"])["data"]["argocd"]
    )


def test_two_plugins_share_no_name():
    def names(name, volume):
        pod = additions(plugin(name, volumes=[{"name": volume, "emptyDir": {}}]))
        return {each["name"] for each in pod["containers"] + pod["volumes"]}

    assert names("a", "b-own-c") & names("a-own-b", "c") == set()


def test_of_two_with_one_socket_the_younger_is_told():
    older, younger = plugin("tool", version="v1"), plugin("tool-v1")
    install = Install(older, younger)

    assert install.findings(older) == []
    assert "argocd/tool is called tool-v1 too" in install.findings(younger)[0]


def test_it_waits_for_a_repo_server():
    install = Install(plugin())
    install.remove("Deployment", REPO_SERVER)

    assert install.findings(plugin())[0].startswith("waiting: there is no repo server")


def test_an_image_that_cannot_be_pulled_shows_in_status():
    obj = plugin(image="missing:1")
    pod = additions(obj)
    state = {"name": pod["containers"][0]["name"], "state": {"waiting": {"reason": "ImagePullBackOff"}}}
    labels = {"app.kubernetes.io/name": "argocd-repo-server"}
    failing = POD.new("new", "argocd", labels=labels, spec=pod, status={"containerStatuses": [state]})

    assert "the sidecar does not start (ImagePullBackOff)" in Install(obj, failing).findings(obj)[0]

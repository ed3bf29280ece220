import asyncio
import json
import signal

import pytest

from argosy.argocd import lua_pool
from argosy.argocd.lua import LuaRun, open_library_uses
from argosy.settings.own_health import READY_CONDITION_CHECK
from tests.support.eventually import eventually


def run(script, obj=None, open_libs=True):
    return asyncio.run(LuaRun(script, open_libs, (json.dumps(obj or {}),)).run())


def message(expression, **options):
    (result,) = run(f"return {{message = tostring({expression})}}", **options).results
    return result.message or result.error


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("while true do pcall(function() while true do end end) end", "does not end in time"),
        ("string.find(string.rep('a', 200), string.rep('.-', 8) .. 'b')", "does not end in time"),
        ("local text = 'a' while true do text = text .. text end", "uses too much memory"),
        ("::again:: goto again", "does not end in time"),
        ("local text = 'a' ::again:: text = text .. text goto again", "uses too much memory"),
        ("return " + "(" * 5000, "does not compile"),
        ("\x1bLua", "does not compile: bytecode is not allowed"),
    ],
    ids=["loop in pcall", "loop in C", "memory", "goto", "memory by goto", "nesting", "bytecode"],
)
def test_a_runaway_script_is_stopped_and_the_next_one_runs(script, cause):
    assert run(script).fatal.startswith(cause)
    assert message("1 + 1") == "2"


def test_a_crash_of_the_interpreter_is_contained():
    report = run("string.find(string.rep('a', 300000), string.rep('a?', 300000))")

    assert report.fatal == "overflows the stack"
    assert message("1 + 1") == "2"


@pytest.mark.parametrize(
    "name",
    [
        "io",
        "debug",
        "python",
        "dofile",
        "loadfile",
        "os.getenv",
        "os.execute",
        "package.loadlib",
        "string.dump",
    ],
)
def test_nothing_leads_to_files_programs_or_the_environment(name):
    (with_goto,) = run(f"goto a ::a:: return {{message = tostring({name} or _G.{name})}}").results

    assert with_goto.message == "nil"
    assert message(f"{name} or getfenv(0).{name} or loadstring('return {name}')()") == "nil"


def test_only_argocds_modules_can_be_required():
    assert "module io not found" in message("require('io')")
    assert message("require('os').date('!%Y', 0)", open_libs=False) == "1970"


def test_a_script_sees_nothing_of_the_one_before():
    report = asyncio.run(
        LuaRun("seen = (seen or 0) + 1 return {message = '' .. seen}", False, ("{}", "{}")).run()
    )

    assert [result.message for result in report.results] == ["1", "1"]


def test_a_script_with_goto_leaves_no_finalizer_behind():
    script = "goto a ::a:: setmetatable({}, {__gc = function() while true do end end}) collectgarbage()"

    assert run(script).fatal is None


def test_the_object_arrives_as_tables_with_any_text():
    obj = {"spec": {"items": [{"name": "café"}], "none": None, "big": 2**70}}

    assert message("obj.spec.items[1].name .. #obj.spec.items .. type(obj.spec.none)", obj=obj) == "café1nil"


def test_a_script_does_not_wait_for_one_that_hangs():
    async def overtake(worker):
        slow = asyncio.create_task(LuaRun("return {}").run())
        await asyncio.to_thread(eventually, lua_pool._spare.empty)
        quick = await LuaRun("return {}").run()
        was_waiting = not slow.done()
        worker.send_signal(signal.SIGCONT)
        return quick.fatal, was_waiting, (await slow).fatal

    run("return {}")
    (worker,) = lua_pool._spare.queue
    worker.send_signal(signal.SIGSTOP)

    assert asyncio.run(overtake(worker)) == (None, True, None)


@pytest.mark.parametrize(
    ("script", "uses"),
    [
        ("if a then return math.floor(a.b:len()) end", ["math.floor", ":len()"]),
        ("return os.time()", ["os.time"]),
        ("local os = require('os') return os.time()", []),
        ("-- string.find\nreturn 'string.find' .. [[math.pi]] .. obj.string.value", []),
    ],
)
def test_library_calls_are_found_in_code_alone(script, uses):
    assert list(open_library_uses(script)) == uses


def state(generation=1, **holds):
    conditions = [{"type": name, "status": status, "message": name} for name, status in holds.items()]
    return {
        "metadata": {"generation": generation},
        "status": {"observedGeneration": 1, "conditions": conditions},
    }


@pytest.mark.parametrize(
    ("obj", "status"),
    [
        ({"metadata": {"generation": 1}}, "Progressing"),
        (state(Ready="True"), "Healthy"),
        (state(2, Ready="True"), "Progressing"),
        (state(Ready="False", Reconciling="True"), "Progressing"),
        (state(Ready="False", Stalled="True"), "Degraded"),
        (state(Ready="Unknown", Paused="True"), "Suspended"),
    ],
)
def test_argosys_own_kinds_are_judged_by_their_conditions(obj, status):
    assert run(READY_CONDITION_CHECK, obj, open_libs=False).results[0].status == status

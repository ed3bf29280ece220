"""The process that runs users' Lua: one JSON job a line on stdin, one JSON answer a line on stdout.

Lua gets no file, process or environment function. Should it find a way around that, the process has no
environment, and the kernel lets it open no file or socket. It is killed when a job uses up its time.
"""

import json
import resource
import signal
import sys
from typing import Any

from lupa import lua51, lua52

_LUA_MEMORY = 32 << 20
_MAX_TEXT = 4000

# Takes the libraries away from the real globals, so that getfenv and loadstring lead nowhere else.
_PRELUDE = b"""
local open = ...
local load_text, clock, libraries = loadstring or load, {time = os.time, date = os.date}, {}
local pcall, type, tostring, error, rawget, byte = pcall, type, tostring, error, rawget, string.byte
local function compile(text)
  if byte(text) == 27 then return nil, "bytecode is not allowed" end
  return load_text(text, "=line")
end
string.dump = nil
libraries.os, libraries.table = clock, table
if open then
  libraries.string, libraries.math, os = string, math, clock
else
  debug.setmetatable("", nil)
  string, math, coroutine, os = nil, nil, nil, nil
end
io, debug, python, dofile, loadfile, load, module, newproxy = nil
-- Under Lua 5.2, the names are made those of 5.1.
unpack, table.getn = unpack or table.unpack, table.getn or function(list) return #list end
bit32, rawlen, table.pack, table.unpack = nil
-- Its finalizers would run after the job, in the time of another script.
local set_metatable, rawset = setmetatable, rawset
function setmetatable(value, meta) return set_metatable(value, meta and rawset(meta, "__gc", nil)) end
package, loadstring, print = {loaded = libraries}, compile, function() end
function require(name) return libraries[name] or error("module " .. tostring(name) .. " not found", 2) end

return function(text, object)
  local chunk, problem = compile(text)
  if not chunk then return problem end
  if not object then return nil end
  obj = object
  local ok, result = pcall(chunk)
  if not ok then return type(result) == "string" and result or "it raised an error" end
  if type(result) ~= "table" then return nil, type(result) end
  local status, message = rawget(result, "status"), rawget(result, "message")
  local function text_of(value) return type(value) == "string" and value or nil end
  return nil, "table", text_of(status), text_of(message), message ~= nil and type(message) ~= "string"
end
"""


def _to_lua(runtime: Any, value: Any) -> Any:
    """Only Lua's own types: a Python object would be a door into this process."""
    if isinstance(value, dict):
        return runtime.table_from({key.encode(): _to_lua(runtime, item) for key, item in value.items()})
    if isinstance(value, list):
        return runtime.table_from([_to_lua(runtime, item) for item in value])
    if isinstance(value, str):
        return value.encode()
    return float(value) if type(value) is int else value


def _evaluate(job: dict[str, Any], obj: Any) -> list[Any]:
    # Argo CD's Lua is 5.1 with the goto of 5.2.
    lua = lua52 if job["hasGoto"] else lua51
    runtime = lua.LuaRuntime(
        encoding=None, register_eval=False, register_builtins=False, max_memory=_LUA_MEMORY
    )
    try:
        results = runtime.execute(_PRELUDE, job["openLibs"])(job["script"].encode(), _to_lua(runtime, obj))
    except lua.LuaError:
        return ["not enough memory"]
    return [
        result[:_MAX_TEXT].decode(errors="replace") if isinstance(result, bytes) else result
        for result in (results if isinstance(results, tuple) else [results])
    ]


def _serve() -> None:
    for limit in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC, resource.RLIMIT_FSIZE, resource.RLIMIT_CORE):
        resource.setrlimit(limit, (0, 0))
    for line in sys.stdin.buffer:
        job = json.loads(line)
        # Processor time, so that a busy machine refuses nothing. The signal ends even a loop inside C.
        signal.setitimer(signal.ITIMER_PROF, job["seconds"])
        answers = [_evaluate(job, obj) for obj in job["objects"]]
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    _serve()

"""Services and DNS for the node, in place of kube-proxy and CoreDNS, and the two doors to the host."""

import asyncio
import contextlib
import random
import socket
import struct
from functools import partial

from argosy.core.apikinds import SERVICE
from argosy.core.objects import ApiKind, dig, ref_of
from argosy.core.selectors import Selector
from argosy.sandbox.pods.follow import Follower
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.relay import join
from tests.kubelet.rig.namespaces import NODE_ADDRESS

DNS_ADDRESS = "10.96.0.10"
DOMAIN = "cluster.local"

_ENDPOINT_SLICE = ApiKind("discovery.k8s.io/v1", "EndpointSlice")
_API_SERVICE = SERVICE.ref("kubernetes", "default")
_HEADER_BYTES = 12
_TYPE_A = b"\0\1"
_ANSWER, _NO_SUCH_NAME = 0x8580, 0x8583


class Network:
    def __init__(self, namespaces, tasks):
        self._inside = namespaces.socket
        self._tasks = tasks
        self._addresses = {}
        self._listening = set()

    def let_in(self, port):
        """The host's loopback port leads to the node's."""
        self._forward(_host_socket(), (LOOPBACK, port), self._inside, partial(_just, LOOPBACK, port))

    def let_out(self, port):
        """This port of the node's address leads to the host's loopback."""
        self._forward(self._inside(), (NODE_ADDRESS, port), _host_socket, partial(_just, LOOPBACK, port))

    def serve_services(self, client, api_port):
        self._client = client
        self._api_port = api_port
        self._tasks.start(Follower(client, SERVICE, self._service_changed).run())
        self._tasks.start(self._serve_names())

    def _service_changed(self, service, exists):
        ref, address = ref_of(service), dig(service, "spec", "clusterIP", default="None")
        name = f"{ref.name}.{ref.namespace}.svc.{DOMAIN}"
        if not exists or address == "None":
            self._addresses.pop(name, None)
            return
        self._addresses[name] = address
        for port in service["spec"]["ports"]:
            if (front := (address, port["port"])) not in self._listening:
                self._listening.add(front)
                backends = partial(self._endpoints, ref, port.get("name", ""))
                self._forward(self._inside(), front, self._inside, backends)

    async def _endpoints(self, service, port_name):
        if service == _API_SERVICE:
            return [(LOOPBACK, self._api_port)]
        selector = Selector.of({"kubernetes.io/service-name": service.name})
        return [
            (endpoint["addresses"][0], port["port"])
            for piece in await self._client.list(_ENDPOINT_SLICE, service.namespace, selector)
            for port in piece["ports"] or ()
            for endpoint in piece["endpoints"] or ()
            if port["name"] == port_name and endpoint["conditions"]["ready"]
        ]

    def _forward(self, listener, address, new_socket, backends):
        async def accept():
            with listener:
                while True:
                    client, _ = await asyncio.get_running_loop().sock_accept(listener)
                    self._tasks.start(_pass_on(client, new_socket, backends))

        listener.bind(address)
        listener.listen()
        self._tasks.start(accept())

    async def _serve_names(self):
        loop = asyncio.get_running_loop()
        with self._inside(socket.SOCK_DGRAM) as server:
            server.bind((DNS_ADDRESS, 53))
            while True:
                query, asker = await loop.sock_recvfrom(server, 4096)
                await loop.sock_sendto(server, _answer(query, self._addresses), asker)


def _host_socket():
    made = socket.socket()
    made.setblocking(False)
    return made


async def _just(host, port):
    return [(host, port)]


async def _pass_on(client, new_socket, backends):
    with client, new_socket() as backend, contextlib.suppress(OSError):
        if choices := await backends():
            await asyncio.get_running_loop().sock_connect(backend, random.choice(choices))
            await join(client, backend)


def _answer(query, addresses):
    labels, end = [], _HEADER_BYTES
    while length := query[end]:
        labels.append(query[end + 1 : end + 1 + length].decode())
        end += 1 + length
    address = addresses.get(".".join(labels).lower())
    record = b""
    if address and query[end + 1 : end + 3] == _TYPE_A:
        record = struct.pack("!HHHIH", 0xC000 | _HEADER_BYTES, 1, 1, 5, 4) + socket.inet_aton(address)
    header = query[:2] + struct.pack("!5H", _ANSWER if address else _NO_SUCH_NAME, 1, bool(record), 0, 0)
    return header + query[_HEADER_BYTES : end + 5] + record

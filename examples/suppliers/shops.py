"""Three made-up suppliers' price pages, served from loopback, three offers to a page."""

import csv
import threading
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

PAGE_SIZE = 3

with (Path(__file__).resolve().parent / "prices.csv").open(encoding="utf-8") as file:
    PRICES = list(csv.DictReader(file))
SUPPLIERS = sorted({row["supplier"] for row in PRICES})


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        address = urlsplit(self.path)
        supplier, query = address.path.strip("/"), dict(parse_qsl(address.query))
        if supplier and supplier not in SUPPLIERS:
            self.send_error(404)
            return
        body = (
            offers(supplier, query.get("part", ""), int(query.get("page", 1)))
            if supplier
            else index()
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<html><body>{body}</body></html>".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def index() -> str:
    return "".join(f'<p><a href="/{name}">{name}</a></p>' for name in SUPPLIERS)


def offers(supplier: str, part: str, page: int) -> str:
    found = [row for row in PRICES if (row["supplier"], row["part"]) == (supplier, part)]
    rows = "".join(
        f"<tr><td>{row['pack_size']}</td><td>${row['pack_price']}</td></tr>"
        for row in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    )
    onward = escape(urlencode({"part": part, "page": page + 1}))
    link = f'<a rel="next" href="?{onward}">More</a>' if page * PAGE_SIZE < len(found) else ""
    return f"<h1>{escape(part)}</h1><table>{rows}</table>{link}"


@cache
def port() -> int:
    """That of a server which is started in this process, on first use."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port

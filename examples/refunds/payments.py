"""A small payment service on loopback. It pays whatever it is asked to, and counts every payment.

python payments.py [PORT]    serve, keeping the books in payments.db
python payments.py --list    show the payments made

GET  /orders/ID              an order
GET  /orders/ID/refunds      its refunds, oldest first
POST /orders/ID/refunds      pay {"amount": "12.50"} back, once for each Idempotency-Key header
POST /refunds/ID/void        take a refund back
"""

import argparse
import json
import sqlite3
import threading
from contextlib import closing, suppress
from decimal import Decimal
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

HERE = Path(__file__).resolve().parent


class Books:
    """The service's SQLite file, which is made from payments.sql on first use."""

    def __init__(self, path: Path = HERE / "payments.db") -> None:
        self._path = path
        with closing(sqlite3.connect(path)) as books:
            if not books.execute("SELECT 1 FROM sqlite_master").fetchone():
                script = (HERE / "payments.sql").read_text(encoding="utf-8")
                books.executescript(f"BEGIN; {script} COMMIT;")

    def execute(self, statement: str, *parameters: object) -> list[dict[str, Any]]:
        with closing(sqlite3.connect(self._path)) as books, books:
            books.row_factory = sqlite3.Row
            return [dict(row) for row in books.execute(statement, parameters)]

    def order(self, order_id: str) -> dict[str, Any]:
        for order in self.execute("SELECT * FROM orders WHERE id = ?", order_id):
            return order
        raise LookupError(f"There is no order {order_id!r}.")

    def refunds(self, order_id: str) -> list[dict[str, Any]]:
        self.order(order_id)
        return self.execute("SELECT * FROM refunds WHERE order_id = ? ORDER BY rowid", order_id)

    def refund(self, order_id: str, amount: Decimal, key: str | None) -> dict[str, Any]:
        self.order(order_id)
        if amount <= 0:
            raise ValueError("A refund must be above zero.")
        for earlier in self.execute("SELECT * FROM refunds WHERE idempotency_key = ?", key):
            if (earlier["order_id"], Decimal(earlier["amount"])) != (order_id, amount):
                raise ValueError("That Idempotency-Key was used for another refund.")
            return earlier
        return self.execute(
            "INSERT INTO refunds SELECT 'RF-' || (501 + count(*)), ?, ?, 'paid', ? FROM refunds"
            " RETURNING *",
            *(order_id, f"{amount:.2f}", key),
        )[0]

    def void(self, refund_id: str) -> dict[str, Any]:
        change = "UPDATE refunds SET status = 'void' WHERE id = ? RETURNING *"
        for refund in self.execute(change, refund_id):
            return refund
        raise LookupError(f"There is no refund {refund_id!r}.")


class Service(HTTPServer):
    """Serves one request at a time, so no two payments interleave. Port 0 is any free port."""

    request_queue_size = 128

    def __init__(self, books: Books, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.books = books

    def in_background(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self


class _Handler(BaseHTTPRequestHandler):
    server: Service
    timeout = 10

    def _route(self, body: bytes) -> object:
        books = self.server.books
        match self.command, *map(unquote, self.path.split("/")[1:]):
            case "GET", "orders", order_id:
                return books.order(order_id)
            case "GET", "orders", order_id, "refunds":
                return books.refunds(order_id)
            case "POST", "orders", order_id, "refunds":
                return books.refund(order_id, _amount(body), self.headers["Idempotency-Key"])
            case "POST", "refunds", refund_id, "void":
                return books.void(refund_id)
        raise LookupError(f"There is no {self.command} {self.path}.")

    def _serve(self) -> None:
        try:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, answer = HTTPStatus.OK, self._route(body)
        except LookupError as error:
            status, answer = HTTPStatus.NOT_FOUND, str(error)
        except ValueError as error:
            status, answer = HTTPStatus.BAD_REQUEST, str(error)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = _serve

    def handle(self) -> None:
        with suppress(ConnectionError):  # the caller died; any payment stands
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _amount(body: bytes) -> Decimal:
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        amount = Decimal(json.loads(body)["amount"])
        if amount == round(amount, 2):
            return amount
    raise ValueError('Send an amount in whole pence, as in {"amount": "12.50"}.')


def main() -> None:
    parser = argparse.ArgumentParser(description="A small payment service on loopback.")
    parser.add_argument("port", nargs="?", type=int, default=0, help="by default, any free one")
    parser.add_argument("--list", action="store_true", help="show the payments made")
    options = parser.parse_args()
    if options.list:
        for refund in Books().execute("SELECT * FROM refunds ORDER BY rowid"):
            print("{id}  {order_id}  {amount:>7}  {status}".format_map(refund))
        return
    with Service(Books(), options.port) as service, suppress(KeyboardInterrupt):
        print(f"export PAYMENTS_PORT={service.server_port}", flush=True)
        service.serve_forever()


if __name__ == "__main__":
    main()

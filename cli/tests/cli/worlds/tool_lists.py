"""Prints a list of tools as a real library writes it: `mcp`, `mcp-dump` or `pydantic`."""

import asyncio
import enum
import json
import sys
from datetime import date
from typing import Annotated, Literal

from mcp import Client
from mcp.server import MCPServer
from pydantic import BaseModel, Field


class Priority(enum.Enum):
    LOW = "low"
    HIGH = "high"


class Address(BaseModel):
    city: str
    postcode: str | None = Field(default=None, pattern=r"^\d{4}$")


class Card(BaseModel):
    kind: Literal["card"]
    last4: str = Field(min_length=4, max_length=4)


class Invoice(BaseModel):
    kind: Literal["invoice"]
    due: date


class Order(BaseModel):
    address: Address
    payment: Annotated[Card | Invoice, Field(discriminator="kind")]
    quantities: dict[str, Annotated[int, Field(gt=0)]]
    priority: Priority = Priority.LOW
    tags: list[str] = []
    spot: tuple[float, float] | None = None


class Folder(BaseModel):
    name: str
    children: list["Folder"] = []


class PlaceOrder(BaseModel):
    order: Order
    note: str | None = None


async def from_mcp():
    server = MCPServer("depot")

    @server.tool()
    def place_order(order: Order, note: str | None = None) -> Address:
        """Place an order.

        Quantities are by "SKU".
        """
        return order.address

    @server.tool(name="make-Tree")
    def make_tree(name: str, children: list[Folder] | None = None) -> str:
        return name

    async with Client(server) as client:
        return await client.list_tools()


def from_pydantic():
    models = {"place_order": PlaceOrder, "make-Tree": Folder}
    return [{"name": name, "input_schema": it.model_json_schema()} for name, it in models.items()]


if sys.argv[1] == "pydantic":
    print(json.dumps(from_pydantic()))
else:
    on_the_wire = sys.argv[1] == "mcp"
    print(asyncio.run(from_mcp()).model_dump_json(by_alias=on_the_wire, exclude_none=on_the_wire))

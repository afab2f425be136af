"""Usage: api-breaks.py SCRATCH OLD NEW MODULE...

Fails if the modules in the search path NEW break the public API of those in OLD. A path is folders joined by ":".

swift-api-digester compares the two, without what only macro expansions use (names that start with an underscore,
and initializers whose first label does) and without `package` declarations. It takes even a constrained extension
for a new requirement's default, and it does not compare macros, so this script handles both.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def includes(path):
    return [flag for folder in path.split(":") for flag in ("-I", folder)]


def walk(node):
    yield node
    for child in node.get("children", []):
        yield from walk(child)


def is_hidden(node):
    return "declKind" in node and bool(node.get("isInternal") or re.match(r"_|init\(_[^:]", node["printedName"]))


def public_requirements(protocol, protocols):
    """What a protocol asks of its conformers. A hidden protocol that it inherits counts by what that one asks."""
    found = set()
    for part in protocol.get("genericSig", "<>")[1:-1].split(", "):
        if "._" not in part:
            found.add(part)
        elif inherited := protocols.get(part.removeprefix("Self : ")):
            found |= public_requirements(inherited, protocols)
    return found - {""}


def prune(node, hidden, protocols):
    """Leaves only the public API in a dump. `hidden` has the USRs of the declarations that are not part of it."""
    for key in ("children", "accessors", "conformances"):
        if key in node:
            node[key] = [
                prune(child, hidden, protocols)
                for child in node[key]
                if not is_hidden(child)
                and child.get("declKind") not in ("Import", "Macro")
                and not (key == "conformances" and child.get("usr") in hidden)
            ]
    if node.get("declKind") == "Protocol":
        node["genericSig"] = "<" + ", ".join(sorted(public_requirements(node, protocols))) + ">"
    return node


def drop_defaulted_requirements(old, new):
    """Of a protocol's new members, leaves only the requirements that no unconstrained extension implements."""

    def shape(member):
        types = [child["printedName"] for child in member.get("children", [])]
        return member["printedName"], types, member.get("static"), member.get("genericSig")

    def setters(member):
        return sum(accessor["accessorKind"] == "set" for accessor in member.get("accessors", []))

    def implements(member, requirement):
        return (
            not member.get("protocolReq")
            and shape(member) == shape(requirement)
            and setters(member) >= setters(requirement)
            and member.get("throwing", False) <= requirement.get("throwing", False)
        )

    released = {node.get("usr") for node in walk(old)}
    for protocol in [node for node in walk(new) if node.get("declKind") == "Protocol"]:
        members = protocol.get("children", [])
        protocol["children"] = [
            member
            for member in members
            if member.get("usr") in released
            or (member.get("protocolReq") and not any(implements(other, member) for other in members))
        ]


def split_arguments(text):
    """Splits text that starts inside a parenthesis into the arguments, and what follows them."""
    arguments, depth = [""], 0
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|->|.', text, re.S):
        depth += (token[0] in ("(", "[", "<")) - (token[0] in (")", "]", ">"))
        if depth < 0:
            return [argument.strip() for argument in arguments if argument], text[token.end() :]
        if depth == 0 and token[0] == ",":
            arguments.append("")
        else:
            arguments[-1] += token[0]
    sys.exit(f"Cannot read the arguments in: {text}")


def read_macros(path, module, folder):
    """Each public macro's title, what a use of it depends on besides arguments, and its arguments."""
    target = json.loads(run("swiftc", "-print-target-info"))["target"]["triple"]
    run(
        "swift", "symbolgraph-extract", "-module-name", module, "-target", target, *includes(path),
        "-skip-synthesized-members", "-output-dir", folder,
    )
    for symbol in json.loads((folder / f"{module}.symbols.json").read_text())["symbols"]:
        title = symbol["names"]["title"]
        if symbol["kind"]["identifier"] == "swift.macro" and not title.startswith("_"):
            text = "".join(fragment["spelling"] for fragment in symbol["declarationFragments"])
            attributes, name, rest = re.fullmatch(r"(.*?)\bmacro ([^(]+)\((.*)", text, re.S).groups()
            arguments, result = split_arguments(rest)
            # The name that follows a label is not part of the API.
            arguments = [re.sub(r"^(\w+) \w+:", r"\1:", argument) for argument in arguments]
            yield f"{module}.{title}", (module, name, "@freestanding" in attributes, result), arguments


def accepts(new, old):
    """Whether a macro with the arguments `new` takes every use of one with `old`, and means the same by it."""
    kept = all(now == before or now.startswith(before + " = ") for now, before in zip(new, old))
    return kept and len(new) >= len(old) and all(" = " in argument for argument in new[len(old) :])


def read_api(path, modules, scratch):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    file = folder / "api.json"
    run(
        "swift-api-digester", "-dump-sdk", "-abort-on-module-fail", "-avoid-location", *includes(path),
        *(flag for module in modules for flag in ("-module", module)), "-o", file,
    )
    root = json.loads(file.read_text())["ABIRoot"]
    with_macros = {node["moduleName"] for node in walk(root) if node.get("declKind") == "Macro"}
    macros = [macro for module in with_macros for macro in read_macros(path, module, folder)]
    hidden = [node for node in walk(root) if is_hidden(node) and "usr" in node]
    protocols = {f"{node['moduleName']}.{node['name']}": node for node in hidden if node["declKind"] == "Protocol"}
    prune(root, {node["usr"] for node in hidden}, protocols)
    if empty := set(modules) - {node.get("moduleName") for node in walk(root)}:
        sys.exit(f"Found no public API in {', '.join(sorted(empty))}")
    return root, macros


def main(scratch, old_path, new_path, *modules):
    old, old_macros = read_api(old_path, modules, scratch)
    new, new_macros = read_api(new_path, modules, scratch)
    drop_defaulted_requirements(old, new)

    folder = Path(tempfile.mkdtemp(dir=scratch))
    for name, root in (("old", old), ("new", new)):
        (folder / f"{name}.json").write_text(json.dumps({"ABIRoot": root}))
    run(
        "swift-api-digester", "-diagnose-sdk", "-print-module", "-enable-remove-deprecated-check",
        "-input-paths", folder / "old.json", "-input-paths", folder / "new.json", "-o", folder / "report",
    )
    breaks = [line for line in (folder / "report").read_text().splitlines() if line and not line.startswith("/*")]
    breaks += [
        f"Macro {title} has been removed or changed"
        for title, form, arguments in old_macros
        if not any(form == new_form and accepts(now, arguments) for _, new_form, now in new_macros)
    ]
    if breaks:
        sys.exit("These break the public API:\n" + "\n".join(breaks))


if __name__ == "__main__":
    main(*sys.argv[1:])

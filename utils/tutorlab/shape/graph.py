"""The prerequisite graph and the mastery logic on it (SHAPE Eq. 5-8)."""

from collections.abc import Collection, Iterable
from functools import cache, cached_property

import networkx as nx

from tutorlab.errors import UserError, suggest
from tutorlab.io.readers import name_key

MAX_CONCEPTS = 20_000


class ConceptGraph:
    """An edge (u, v) says that u is a prerequisite of v. Nodes may have a `description` and `aliases`."""

    def __init__(self, dag: nx.DiGraph, source: str = "The graph") -> None:
        if len(dag) > MAX_CONCEPTS:
            raise UserError(f"{source}: {len(dag):,} concepts, over the limit of {MAX_CONCEPTS:,}.")
        if not nx.is_directed_acyclic_graph(dag):
            tangled = next(
                nodes
                for nodes in nx.strongly_connected_components(dag)
                if len(nodes) > 1 or dag.has_edge(*[next(iter(nodes))] * 2)
            )
            cycle = nx.find_cycle(dag.subgraph(tangled), min(tangled))
            path = " -> ".join([start for start, _ in cycle] + [cycle[0][0]])
            rows = [str(row) for edge in cycle if (row := dag.edges[edge].get("row"))]
            place = f", rows {', '.join(rows)}" if rows else ""
            raise UserError(f"{source}{place}: the prerequisites form a cycle: {path}.")
        self.dag = dag
        self.concepts: list[str] = list(dag)
        self._position = {concept: position for position, concept in enumerate(dag)}
        self._by_key = {name_key(concept): concept for concept in dag}
        self.prerequisites = {concept: frozenset(dag.pred[concept]) for concept in dag}
        self.ancestors = cache(lambda concept: frozenset(nx.ancestors(dag, concept)))
        self.descendants = cache(lambda concept: frozenset(nx.descendants(dag, concept)))

    @cached_property
    def topological_order(self) -> list[str]:
        """The same for a graph whatever the order and letter case of its file."""
        return list(nx.lexicographical_topological_sort(self.dag, key=name_key))

    def fingerprint(self) -> object:
        return list(self.dag.nodes(data=True)), sorted(self.dag.edges)

    def find(self, name: str) -> str | None:
        return self._by_key.get(name_key(name))

    def resolve(self, names: Iterable[str], place: str = "") -> list[str]:
        """The graph's own spelling of each name. `place` says where an unknown one stood."""
        resolved = []
        for name in names:
            if (concept := self.find(name)) is None:
                where = f"{place}: " if place else ""
                raise UserError(f"{where}unknown concept {name!r}. {suggest(name, self.concepts)}")
            resolved.append(concept)
        return resolved

    def in_order(self, concepts: Iterable[str]) -> list[str]:
        return sorted(concepts, key=self._position.__getitem__)

    def description(self, concept: str) -> str:
        return self.dag.nodes[concept].get("description", "")

    def scope(self, targets: Collection[str]) -> set[str]:
        """Req(q), Eq. 5: the targets and all their ancestors."""
        return set(targets).union(*map(self.ancestors, targets))

    def with_dependents(self, concepts: Collection[str]) -> set[str]:
        """All that a student who lacks these concepts cannot have mastered."""
        return set(concepts).union(*map(self.descendants, concepts))

    def most_advanced(self, concepts: Collection[str]) -> set[str]:
        """Those of these concepts on which none of the others builds."""
        return set(concepts).difference(*map(self.ancestors, concepts))

    def missing(self, targets: Collection[str], mastered: Collection[str]) -> set[str]:
        """Eq. 6."""
        return self.scope(targets).difference(mastered)

    def gate(self, targets: Collection[str], mastered: Collection[str]) -> bool:
        """Eq. 7: whether the tutor may answer."""
        return not self.missing(targets, mastered)

    def frontier(self, targets: Collection[str], mastered: Collection[str]) -> set[str]:
        """Eq. 8: the missing concepts that can be learned now."""
        missing = self.missing(targets, mastered)
        return {concept for concept in missing if self.prerequisites[concept].isdisjoint(missing)}

    def oriented(self, as_published: bool) -> "ConceptGraph":
        """SHAPE's released code reads every edge backwards."""
        return ConceptGraph(self.dag.reverse()) if as_published else self

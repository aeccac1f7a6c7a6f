package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A node as a batch of vectors, for linear algebra.
 *
 * @param batch the dimensions that stay as they are
 * @param dim holds the cells along all other dimensions, end to end
 */
record NodeVector(Node node, Shape batch, Dim dim) {
    static NodeVector of(Node node, Shape batch) {
        return new NodeVector(
                node,
                batch,
                Dim.of("cells of " + node.name(), node.shape().without(batch).size()));
    }

    /** The same vectors along the second axis of a square matrix. */
    NodeVector twin() {
        return new NodeVector(node, batch, dim.twin());
    }

    Expr flatten(Expr value) {
        return flatten(value, node.shape().without(batch));
    }

    Expr unflatten(Expr vectors) {
        return vectors.take(dim, Indexing.flatIndex(0, node.shape().without(batch)));
    }

    /** The h of a log density h'x - x'Px / 2 that these terms make up. */
    Expr computeLinearPart(SweepState state, List<Term> terms) {
        return flatten(state.computeMessage(terms, node, Statistic.VALUE));
    }

    /** The P of that log density. */
    Expr computePrecision(SweepState state, List<Term> terms) {
        List<Term> squares =
                terms.stream().filter(term -> term.findUses(node).size() == 2).toList();
        Expr half = computeCrossPrecision(state, squares, twin());
        return half.plus(LinearAlgebra.transpose(half, dim));
    }

    /** Minus the weights of the products of these cells with those of {@code other}. */
    Expr computeCrossPrecision(SweepState state, List<Term> terms, NodeVector other) {
        List<Expr> parts = new ArrayList<>();
        for (Term term : terms) {
            List<Use> ownUses = term.findUses(node);
            List<Use> otherUses = term.findUses(other.node);
            if (!ownUses.isEmpty() && !otherUses.isEmpty()) {
                Use second = otherUses.get(otherUses.size() - 1);
                Map<Dim, Axis> targets = Term.mapAxes(ownUses.get(0), renameCellDims());
                targets.putAll(Term.mapAxes(second, other.renameCellDims()));
                parts.add(state.sumProduct(
                        term.omit(List.of(ownUses.get(0), second)).times(-1), targets));
            }
        }
        return other.flatten(
                flatten(SweepState.sum(parts), renameCellDims().without(batch)),
                other.renameCellDims().without(other.batch));
    }

    private Expr flatten(Expr value, Shape cells) {
        return Indexing.scatter(value.expand(cells), Shape.of(dim), List.of(Indexing.flatIndex(0, cells)));
    }

    /** The node's shape, with names outside the batch that no other vector has. */
    private Shape renameCellDims() {
        return Shape.of(node.shape().dims().stream()
                .map(own -> batch.contains(own) ? own : own.named(own.name() + " in " + dim.name()))
                .toList());
    }
}

package parallax.inference.meanfield.internal.elbo;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import parallax.inference.internal.covariance.RowWeights;
import parallax.inference.internal.covariance.SeparableWeights;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;

/** Finds the {@link SeparableWeights} in the terms of a node. */
final class SeparableTerms {
    private SeparableTerms() {}

    /** The form that some of a node's terms have, if they have it and the node has enough rows to gain by it. */
    static Optional<RowWeights> findWeights(Node node, List<Term> terms, VariationalPosterior approximation) {
        int k = node.block().size();
        if (node.plates().rank() != 1
                || node.block().rank() != 1
                || k < 2
                || node.plates().size() < 2 * k) {
            return Optional.empty();
        }
        Map<Boolean, List<Term>> byVarying = terms.stream()
                .filter(term -> term.uses().get(term.positionOf(node.id())).is(Statistic.SQUARE))
                .collect(Collectors.partitioningBy(term -> term.isShared(term.positionOf(node.id()), 0)));
        List<Term> varying = Objects.requireNonNull(byVarying.get(true));
        if (varying.size() != 1 || !isSeparable(node, varying.get(0))) {
            return Optional.empty();
        }
        Term term = varying.get(0);
        int use = term.positionOf(node.id());
        int[] labels = term.labels(use);
        BitSet alongRows = term.findConnectedUses(use, 0);
        DenseArray scales = DenseArray.zeros(node.plates().size());
        for (Operand part : term.contract(alongRows::get, Operand.maskOf(labels), approximation)) {
            Loops.add(Operand.of(scales, new int[] {labels[0]}), part, Operand.ONE);
        }
        DenseArray scaled = DenseArray.zeros(k, k);
        for (Operand part :
                term.contract(other -> other != use && !alongRows.get(other), Operand.maskOf(labels), approximation)) {
            Loops.add(
                    Operand.of(scaled, Arrays.copyOfRange(labels, 1, 3)),
                    part.times(term.coefficient() / node.multiplicity()),
                    Operand.ONE);
        }
        DenseArray shared = new NodeMessages(node, Objects.requireNonNull(byVarying.get(false)), approximation)
                .to(Statistic.SQUARE);
        return Optional.of(new SeparableWeights(shared.asMatrix(k, k), scales.cells, scaled.asMatrix(k, k)));
    }

    /** Whether what varies along the node's rows in a term of its square is apart from what varies along its block. */
    static boolean isSeparable(Node node, Term term) {
        int use = term.positionOf(node.id());
        BitSet alongRows = term.findConnectedUses(use, 0);
        return !alongRows.intersects(term.findConnectedUses(use, 1))
                && !alongRows.intersects(term.findConnectedUses(use, 2));
    }
}

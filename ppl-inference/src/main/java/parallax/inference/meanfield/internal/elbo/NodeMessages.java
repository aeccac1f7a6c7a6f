package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import parallax.inference.internal.covariance.PackedWeights;
import parallax.inference.internal.covariance.RowWeights;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.einsum.PackedMatrices;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;

/** The share of a node's messages that comes from some of its {@code terms}, computed on demand. */
public record NodeMessages(Node node, List<Term> terms, VariationalPosterior approximation) implements Family.Messages {
    @Override
    public DenseArray to(Statistic statistic) {
        int[] full = node.sizes(statistic);
        int[] sizes = full.clone();
        int plates = statistic == Statistic.SQUARE ? node.plates().rank() : 0;
        Arrays.fill(sizes, 0, plates, 1);
        List<Contraction.Pair> weights = new ArrayList<>();
        List<int[]> targetLabels = new ArrayList<>();
        for (Term term : terms) {
            int use = term.positionOf(node.id());
            if (term.uses().get(use).is(statistic)) {
                int[] labels = term.labels(use);
                for (Contraction.Pair weight : listWeights(term, use)) {
                    for (int axis = 0; axis < plates; axis++) {
                        sizes[axis] = weight.has(labels[axis]) || repeats(labels, axis) ? full[axis] : sizes[axis];
                    }
                    weights.add(weight);
                    targetLabels.add(labels);
                }
            }
        }
        DenseArray message = DenseArray.zeros(sizes);
        for (int i = 0; i < weights.size(); i++) {
            Loops.add(
                    Operand.of(message, targetLabels.get(i)),
                    weights.get(i).first(),
                    weights.get(i).second());
        }
        return message;
    }

    @Override
    public Optional<RowWeights> findRowWeights() {
        List<PackedWeights.Part> parts = new ArrayList<>();
        List<Term> others = new ArrayList<>();
        for (Term term : terms) {
            findPackedWeights(term).ifPresentOrElse(parts::add, () -> others.add(term));
        }
        if (parts.isEmpty()) {
            return SeparableTerms.findWeights(node, terms, approximation);
        }
        int k = node.block().size();
        DenseArray rest = new NodeMessages(node, others, approximation).to(Statistic.SQUARE);
        parts.add(new PackedWeights.Part(
                Operand.ONE.array, PackedMatrices.pack(rest.cells, k).triangles()));
        return Optional.of(new PackedWeights(node.plates().size(), k, parts));
    }

    private Optional<PackedWeights.Part> findPackedWeights(Term term) {
        int use = term.positionOf(node.id());
        return term.findSquarePair()
                .filter(pair -> pair.contains(use)
                        && SquarePair.isPackable(node)
                        && pair.hasPackablePartner(use, approximation))
                .map(pair -> pair.computeWeights(node, use, approximation));
    }

    private List<Contraction.Pair> listWeights(Term term, int use) {
        int[] labels = term.labels(use);
        return findPackedWeights(term)
                .map(part -> List.of(new Contraction.Pair(
                        Operand.of(PackedMatrices.of(part.triangles()).unpack(), labels),
                        Operand.of(part.scales(), new int[] {labels[0]}))))
                .orElseGet(() -> term.weightsOf(use, approximation).stream()
                        .map(weight -> weight.times(1 / node.multiplicity()))
                        .toList());
    }

    private static boolean repeats(int[] labels, int axis) {
        for (int other = 0; other < labels.length; other++) {
            if (other != axis && labels[other] == labels[axis]) {
                return true;
            }
        }
        return false;
    }
}

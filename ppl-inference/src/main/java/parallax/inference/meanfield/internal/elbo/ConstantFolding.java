package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.tensor.Dim;

/**
 * Multiplies and sums the known atoms of each term once, wherever that makes nothing larger. This is what reduces a
 * regression to its second moments.
 *
 * @param excluded dimensions that are never summed away, because they may be pruned
 */
public record ConstantFolding(Set<Dim> excluded) {
    public Elbo apply(Elbo elbo) {
        return new Elbo(
                elbo.nodes(),
                elbo.terms().stream()
                        .map(term -> term.with(fold(term.monomial())))
                        .toList());
    }

    public Monomial fold(Monomial monomial) {
        List<Use> uses = monomial.uses();

        double smallest = Double.POSITIVE_INFINITY;
        int[] pair = null;
        for (int second = 0; second < uses.size(); second++) {
            for (int first = 0; first <= second; first++) {
                if (uses.get(first).node() < 0 && uses.get(second).node() < 0) {
                    double cells = cells(kept(monomial, first, second));
                    double largest = Math.max(
                            cells(uses.get(first).axes()),
                            cells(uses.get(second).axes()));
                    if (cells < smallest && (first == second ? cells < largest : cells <= largest)) {
                        smallest = cells;
                        pair = new int[] {first, second};
                    }
                }
            }
        }
        return pair == null ? monomial : fold(merged(monomial, pair[0], pair[1]));
    }

    private List<Axis> kept(Monomial monomial, int first, int second) {
        Monomial others = monomial.with(monomial.usesBesides(first, second));
        return Monomial.joined(
                        monomial.uses().get(first).axes(),
                        monomial.uses().get(second).axes())
                .stream()
                .distinct()
                .filter(axis -> others.has(axis) || excluded.contains(axis.dim()))
                .toList();
    }

    private static double cells(List<Axis> axes) {
        return axes.stream().mapToDouble(axis -> axis.dim().size()).reduce(1, (a, b) -> a * b);
    }

    private Monomial merged(Monomial monomial, int first, int second) {
        List<Axis> kept = kept(monomial, first, second);
        List<Axis> summed = new ArrayList<>(monomial.summed());
        List<Operand> operands = new ArrayList<>();
        for (int position : first == second ? List.of(first) : List.of(first, second)) {
            Use use = monomial.uses().get(position);
            operands.add(Operand.of(((Atom.Known) use.atom()).array(), labels(monomial, use.axes())));
            summed.removeIf(axis -> use.axes().contains(axis) && !kept.contains(axis));
        }
        int[] labels = labels(monomial, kept);
        DenseArray product = DenseArray.zeros(
                kept.stream().mapToInt(axis -> axis.dim().size()).toArray());
        Loops.add(Operand.of(product, labels), Contraction.of(operands, Operand.maskOf(labels)), Operand.ONE);
        List<Use> uses = monomial.usesBesides(first, second);
        uses.add(0, new Use(new Atom.Known(DenseArray.known(product.sizes, product.cells), false), kept));
        return new Monomial(monomial.coefficient(), uses, summed);
    }

    private static int[] labels(Monomial monomial, List<Axis> axes) {
        return axes.stream().mapToInt(monomial.summed()::indexOf).toArray();
    }
}

package parallax.inference.internal.conjugacy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A product of atoms, summed along some axes.
 *
 * @param summed the axes of the sum; along one that no atom has, the product is simply repeated
 */
public record Monomial(double coefficient, List<Use> uses, List<Axis> summed) {
    /** Labels are bits of a long, and the rest are kept free for the contractions of a term. */
    public static final int MAX_AXES = Long.SIZE - 12;

    /** An index along a dimension. Copy 0 is the free one, by which values line up; a sum takes another. */
    public record Axis(Dim dim, int copy) {
        static Axis free(Dim dim) {
            return new Axis(dim, 0);
        }

        public static List<Axis> free(Shape shape) {
            return shape.dims().stream().map(Axis::free).toList();
        }
    }

    /** An atom with the index along each of its axes. */
    public record Use(Atom atom, List<Axis> axes) {
        /** The number of the node, or -1 for known numbers. */
        public int node() {
            return atom instanceof Atom.Expected expected ? expected.node() : -1;
        }

        public boolean is(Statistic statistic) {
            return atom instanceof Atom.Expected expected && expected.statistic() == statistic;
        }

        /** The axes along a dimension of {@code node}, whose statistic this is: two for a square, one otherwise, and none if it lacks {@code dim}. */
        public List<Axis> listAxes(Node node, Dim dim) {
            int index = node.shape().dims().indexOf(dim);
            if (index < 0) {
                return List.of();
            }
            int twin =
                    index < node.plates().rank() ? index : index + node.block().rank();
            return is(Statistic.SQUARE) ? List.of(axes.get(index), axes.get(twin)) : List.of(axes.get(index));
        }

        public Axis last() {
            return axes.get(axes.size() - 1);
        }
    }

    static Monomial of(double coefficient, Use... uses) {
        return new Monomial(coefficient, List.of(uses), List.of());
    }

    boolean isNumber() {
        return uses.isEmpty() && summed.isEmpty();
    }

    public boolean has(Axis axis) {
        return uses.stream().anyMatch(use -> use.axes.contains(axis));
    }

    public Monomial times(double factor) {
        return new Monomial(coefficient * factor, uses, summed);
    }

    Monomial times(Monomial other) {
        int taken = lastCopy();
        Monomial apart = other.renaming(axis -> axis.copy == 0 ? axis : new Axis(axis.dim, axis.copy + taken));
        return new Monomial(coefficient * other.coefficient, joined(uses, apart.uses), joined(summed, apart.summed));
    }

    /** An axis along {@code dim} that the monomial does not use yet. */
    public Axis createAxis(Dim dim) {
        return new Axis(dim, lastCopy() + 1);
    }

    Monomial sum(Dim dim) {
        Axis bound = createAxis(dim);
        return new Monomial(coefficient, renaming(Axis.free(dim), bound).uses, joined(summed, List.of(bound)));
    }

    public Monomial renaming(Axis from, Axis to) {
        return renaming(axis -> axis.equals(from) ? to : axis);
    }

    /** Summed axes that get one name become one. */
    public Monomial renaming(UnaryOperator<Axis> renamed) {
        List<Use> changed = new ArrayList<>();
        for (Use use : uses) {
            changed.add(new Use(use.atom, use.axes.stream().map(renamed).toList()));
        }
        return new Monomial(
                coefficient, changed, summed.stream().map(renamed).distinct().toList());
    }

    public Monomial with(List<Use> otherUses) {
        return new Monomial(coefficient, otherUses, summed);
    }

    /** The uses but those at two positions, which may be the same. */
    public List<Use> usesBesides(int first, int second) {
        List<Use> others = new ArrayList<>();
        for (int i = 0; i < uses.size(); i++) {
            if (i != first && i != second) {
                others.add(uses.get(i));
            }
        }
        return others;
    }

    public static <T> List<T> joined(List<T> first, List<T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }

    private int lastCopy() {
        int last = 0;
        for (Axis axis : summed) {
            last = Math.max(last, axis.copy);
        }
        return last;
    }
}

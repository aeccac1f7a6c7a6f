package parallax.inference.internal.conjugacy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Leaf;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The part of an {@link Expansion} that turns known values into atoms, and masks the missing cells of its site. */
final class KnownValues {
    private final Expr present;
    private final ParametricAtoms parametric;

    /** The known atoms that are zero in every missing cell, with their axes. */
    private final Map<Atom, List<Axis>> premasked = new HashMap<>();

    KnownValues(Expr present, ParametricAtoms parametric) {
        this.present = present;
        this.parametric = parametric;
    }

    Polynomial expand(Expr constant) {
        Expr complete = replaceMissingValues(constant);
        Polynomial value = toPolynomial(complete);
        if (isZeroWhereMissing(complete)) {
            value.monomials()
                    .forEach(monomial -> monomial.uses().forEach(use -> premasked.put(use.atom(), use.axes())));
        }
        return value;
    }

    /** The polynomial times the indicator of the cells that are present. */
    Polynomial mask(Polynomial polynomial) {
        if (present.isAll(0)) {
            return Polynomial.ZERO;
        }
        Monomial mask = toPolynomial(present).monomials().get(0);
        return polynomial.map(
                monomial -> monomial.uses().stream().anyMatch(this::isPremasked) ? monomial : monomial.times(mask));
    }

    private boolean isPremasked(Use use) {
        List<Axis> axes = premasked.get(use.atom());
        return axes != null
                && IntStream.range(0, axes.size())
                        .allMatch(
                                axis -> !present.shape().contains(axes.get(axis).dim())
                                        || axes.get(axis).equals(use.axes().get(axis)));
    }

    boolean isZeroWhereMissing(Expr constant) {
        if (present.isAll(1) || !constant.shape().containsAll(present.shape())) {
            return false;
        }
        Tensor cells = constant.value();
        Tensor counts = present.value().arranged(cells.shape());
        return IntStream.range(0, cells.size()).allMatch(cell -> counts.cell(cell) != 0 || cells.cell(cell) == 0);
    }

    /** Known numbers without missing cells, which are not copied. */
    private static Polynomial toPolynomial(Expr constant) {
        if (constant.op() instanceof Leaf.Fill fill) {
            return Polynomial.of(fill.value());
        }
        Shape shape = constant.shape();
        DenseArray array = DenseArray.known(
                        DenseArray.sizesOf(shape), constant.value().sharedCells())
                .withoutRepeats();
        List<Dim> varying = IntStream.range(0, shape.rank())
                .filter(axis -> array.sizes[axis] == shape.get(axis).size())
                .mapToObj(shape::get)
                .toList();
        Shape dims = Shape.of(varying);
        return Polynomial.of(new Atom.Known(DenseArray.known(DenseArray.sizesOf(dims), array.cells), false), dims);
    }

    /** A covariate may be missing where the data is. */
    Expr replaceMissingValues(Expr fixed) {
        if (fixed.op() instanceof Leaf.Fill || present.isAll(1)) {
            return fixed;
        }
        Expr known = parametric.evaluateAtInitialValues(fixed);
        if (known.value().find(Double::isNaN) < 0) {
            return fixed;
        }
        Expr given = known.equalTo(known);
        Shape all = fixed.shape().with(present.shape());
        return Dot.contract(given.complement(), present, all).isAll(0) ? fixed.onlyWhere(given) : fixed;
    }
}

package parallax.inference.internal.conjugacy;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The part of an {@link Expansion} that turns indexing into products with indicators. */
final class IndexExpansion {
    private final Expansion expansion;
    private final Map<Pick, Polynomial> selectors = new HashMap<>();

    private record Pick(Expr index, Dim dim) {}

    IndexExpansion(Expansion expansion) {
        this.expansion = expansion;
    }

    /** The polynomial at each cell's position along a dimension. The index is known, or is a categorical site. */
    Polynomial pick(Polynomial options, Dim dim, Expr index) {
        Dim spare = Indexing.spare(dim, index.shape());
        Monomial selector = selectors
                .computeIfAbsent(new Pick(index, spare), this::selector)
                .monomials()
                .get(0);
        return options.map(option -> option.has(Axis.free(dim))
                ? option.renaming(Axis.free(dim), Axis.free(spare))
                        .times(selector)
                        .sum(spare)
                : option);
    }

    private Polynomial selector(Pick pick) {
        Shape dims = pick.index.shape().with(pick.dim);
        Node node = expansion.findNode(pick.index);
        if (node != null && node.family() instanceof CategoricalFamily) {
            return Polynomial.of(
                    new Atom.Expected(node.id(), Statistic.VALUE), node.plates().with(pick.dim));
        } else if (!pick.index.isConstant()) {
            throw new NotConjugateException(
                    pick.index + " picks a category, and is neither known nor a categorical site");
        }
        DenseArray indicators = DenseArray.zeros(DenseArray.sizesOf(dims));
        Tensor positions = pick.index.value();
        for (int cell = 0; cell < positions.size(); cell++) {
            indicators.cells[cell * pick.dim.size() + (int) positions.cell(cell)] = 1;
        }
        return Polynomial.of(new Atom.Known(DenseArray.known(indicators.sizes, indicators.cells), true), dims);
    }

    /** The polynomial of a {@code gather} along {@code dims}, from that of its source. */
    Polynomial gather(Polynomial source, Shape dims, Expr gather) {
        // The dimensions are all set aside first, since an index may run along any of them.
        UnaryOperator<Dim> aside = dim -> dim.named(dim.name() + " source");
        Polynomial result = source.map(monomial -> monomial.renaming(
                axis -> axis.copy() == 0 && dims.contains(axis.dim()) ? Axis.free(aside.apply(axis.dim())) : axis));
        for (int i = 0; i < dims.rank(); i++) {
            Dim from = aside.apply(dims.get(i));
            Expr index = gather.arg(i + 1);
            boolean renames = index.shape().rank() == 1
                    && index.shape().size() == from.size()
                    && index.equalTo(Expr.index(index.shape().get(0))).isAll(1);
            result = renames
                    ? result.map(monomial -> monomial.renaming(
                            Axis.free(from), Axis.free(index.shape().get(0))))
                    : pick(result, from, index);
        }
        return result;
    }
}

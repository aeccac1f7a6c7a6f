package parallax.inference.internal.conjugacy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.WishartFamily;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The part of an {@link Expansion} that expands Cholesky factors, solves with them, and determinants. */
record MatrixExpansion(Expansion expansion) {
    /** The polynomial of a Cholesky factor, or of a solve with a fixed one; empty for any other operation. */
    Optional<Polynomial> expandOperation(Expr x) {
        if (isOperation(x, "cholesky")) {
            return Optional.of(Polynomial.of(
                    new Atom.CholeskyFactor(x.arg(0), x.op().actsOn().get(0)),
                    x.arg(0).shape()));
        } else if (isOperation(x, "solveLower") && expansion.isFixed(x.arg(0))) {
            // A solve with a fixed matrix is a product with its inverse.
            Dim dim = x.op().actsOn().get(0);
            return Optional.of(expansion.value(LinearAlgebra.multiply(
                    LinearAlgebra.solveLower(x.arg(0), LinearAlgebra.identity(dim), dim), x.arg(1), dim)));
        }
        return Optional.empty();
    }

    /** The monomial with each product L L' of Cholesky factors replaced by their matrix. */
    Stream<Monomial> multiplyCholeskyFactors(Monomial monomial) {
        List<Use> uses = monomial.uses();
        for (int first = 0; first < uses.size(); first++) {
            if (uses.get(first).atom() instanceof Atom.CholeskyFactor factor) {
                List<Dim> dims = factor.matrix().shape().dims();
                int row = dims.indexOf(factor.dim());
                int column = dims.indexOf(factor.dim().twin());
                List<Axis> axes = new ArrayList<>(uses.get(first).axes());
                Axis inner = axes.get(column);
                for (int second = first + 1; second < uses.size(); second++) {
                    List<Axis> expected = new ArrayList<>(axes);
                    List<Use> others = monomial.usesBesides(first, second);
                    if (uses.get(second).atom().equals(factor)
                            && !monomial.with(others).has(inner)) {
                        expected.set(row, uses.get(second).axes().get(row));
                        if (expected.equals(uses.get(second).axes())
                                && Collections.frequency(Monomial.joined(axes, expected), inner) == 2) {
                            axes.set(column, expected.get(row));
                            Monomial rest = new Monomial(
                                    monomial.coefficient(),
                                    others,
                                    monomial.summed().stream()
                                            .filter(axis -> !axis.equals(inner))
                                            .toList());
                            return expansion.value(factor.matrix()).monomials().stream()
                                    .map(entry -> rest.times(entry)
                                            .renaming(axis ->
                                                    axis.copy() == 0 ? axes.get(dims.indexOf(axis.dim())) : axis))
                                    .flatMap(this::multiplyCholeskyFactors);
                        }
                    }
                }
                throw Expansion.createRefusal("Cholesky factor", factor.matrix());
            }
        }
        return Stream.of(monomial);
    }

    /** The sum of {@code logs} along {@code over}, if they are the logarithms of the diagonal of a Cholesky factor. */
    Optional<Polynomial> findHalfLogDeterminant(Expr logs, Shape over) {
        if (over.rank() != 1 || !logs.is(Functions.LOG)) {
            return Optional.empty();
        }
        Dim dim = over.get(0);
        Expr diagonal = logs.arg(0);
        return diagonal.op().equals(new Gather(Shape.of(dim.twin())))
                        && isOperation(diagonal.arg(0), "cholesky")
                        && diagonal.arg(0).op().actsOn().get(0).equals(dim)
                        && diagonal.arg(1).equalTo(Expr.index(dim)).isAll(1)
                ? Optional.of(logDeterminant(diagonal.arg(0).arg(0), dim).times(0.5))
                : Optional.empty();
    }

    Polynomial logDeterminant(Expr matrix, Dim dim) {
        Node node = expansion.findNode(matrix);
        if (expansion.isFixed(matrix)) {
            return expansion.value(LinearAlgebra.logDeterminant(matrix, dim));
        } else if (node != null && node.family() instanceof WishartFamily) {
            return Polynomial.of(new Atom.Expected(node.id(), Statistic.LOG), node.plates());
        } else if (matrix.is(Functions.MASK)
                && matrix.arg(1).equalTo(LinearAlgebra.identity(dim)).isAll(1)) {
            return expansion
                    .log(LinearAlgebra.diagonal(matrix.arg(0).expand(matrix.shape()), dim))
                    .sum(Shape.of(dim));
        }
        for (int side = 0; side < 2 && matrix.is(Functions.MULTIPLY); side++) {
            if (matrix.arg(side).shape().sharedWith(Shape.of(dim, dim.twin())).isScalar()) {
                return expansion
                        .log(matrix.arg(side))
                        .times(dim.size())
                        .plus(logDeterminant(matrix.arg(1 - side), dim));
            }
        }
        return expansion.through(matrix, part -> logDeterminant(part, dim), "log determinant");
    }

    private static boolean isOperation(Expr x, String name) {
        return x.op() instanceof Blockwise && x.op().name().equals(name);
    }
}

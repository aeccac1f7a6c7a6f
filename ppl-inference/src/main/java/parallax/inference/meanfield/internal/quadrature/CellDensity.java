package parallax.inference.meanfield.internal.quadrature;

import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.tensor.Shape;

/**
 * A log density as a cellwise function of a few predictors and of known values.
 *
 * @param shape that of the cells
 * @param function in terms of the {@code predictors}, of the keys of {@code data}, and of constants
 * @param predictors variables, whose dimensions are in the order of {@code shape}
 * @param data the known value of each other variable
 * @param weight how many times each cell counts; 0 where it is missing
 */
public record CellDensity(Shape shape, Expr function, List<Expr> predictors, Map<Expr, Expr> data, Expr weight) {}

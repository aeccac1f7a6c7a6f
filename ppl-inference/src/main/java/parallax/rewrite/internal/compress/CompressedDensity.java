package parallax.rewrite.internal.compress;

import parallax.graph.Expr;

/**
 * A term's log density on fewer rows.
 *
 * @param rowCount the rows that it replaces
 * @param replacement describes the new rows, for {@code explain()}
 */
record CompressedDensity(Expr logDensity, int rowCount, String replacement) {}

package parallax.distribution;

import java.util.List;
import parallax.graph.Expr;

/** The absolute value of a Student t variable with location 0. */
public final class HalfStudentT extends Half {
    private final Expr df;

    private HalfStudentT(Expr df, Expr scale) {
        super(StudentT.dfLocationScale(df, 0, scale), scale);
        this.df = df;
    }

    /** By degrees of freedom and scale. */
    public static HalfStudentT dfScale(Expr df, Expr scale) {
        return new HalfStudentT(df, scale);
    }

    /** By degrees of freedom and scale. */
    public static HalfStudentT dfScale(Expr df, double scale) {
        return dfScale(df, Expr.of(scale));
    }

    /** By degrees of freedom and scale. */
    public static HalfStudentT dfScale(double df, Expr scale) {
        return dfScale(Expr.of(df), scale);
    }

    /** By degrees of freedom and scale. */
    public static HalfStudentT dfScale(double df, double scale) {
        return dfScale(Expr.of(df), Expr.of(scale));
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("df", df), Parameter.scale("scale", scale(), 1));
    }

    @Override
    Tails standardTails(Expr z) {
        return StudentT.tailsOfMagnitude(df, z);
    }

    @Override
    public Distribution standardForm() {
        return dfScale(df, 1);
    }
}

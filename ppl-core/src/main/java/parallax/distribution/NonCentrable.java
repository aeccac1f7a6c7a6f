package parallax.distribution;

import parallax.graph.Expr;

/** A distribution that is a shifted and scaled copy of a standard one, so that a site can sample that instead. */
public interface NonCentrable extends Distribution {
    /** The member of the family with location 0 and scale 1. */
    Distribution standardForm();

    /** Turns a value of the standard form into one of this distribution. */
    Expr fromStandard(Expr standard);

    /** Shifts and scales a draw of the standard form, which must override this if it is its own. */
    @Override
    default Expr draw(Noise noise) {
        return fromStandard(standardForm().draw(noise));
    }
}

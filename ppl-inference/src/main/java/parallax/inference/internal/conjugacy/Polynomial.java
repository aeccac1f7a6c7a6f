package parallax.inference.internal.conjugacy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A sum of monomials, of which at most one is a plain number. */
record Polynomial(List<Monomial> monomials) {
    static final Polynomial ZERO = new Polynomial(List.of());
    static final Polynomial ONE = of(1);

    private static final int MAX_MONOMIALS = 20_000;

    Polynomial {
        requireFew(monomials.size());
        double number = 0;
        List<Monomial> others = new ArrayList<>();
        for (Monomial monomial : monomials) {
            if (monomial.isNumber()) {
                number += monomial.coefficient();
            } else if (monomial.coefficient() != 0) {
                others.add(monomial);
            }
        }
        if (number != 0) {
            others.add(Monomial.of(number));
        }
        monomials = others;
    }

    static Polynomial of(double number) {
        return new Polynomial(List.of(Monomial.of(number)));
    }

    static Polynomial of(Atom atom, Shape dims) {
        return new Polynomial(List.of(Monomial.of(1, new Monomial.Use(atom, Monomial.Axis.free(dims)))));
    }

    /** The monomial that is a plain number, or 0. */
    double number() {
        return monomials.stream()
                .filter(Monomial::isNumber)
                .mapToDouble(Monomial::coefficient)
                .sum();
    }

    Polynomial plus(Polynomial other) {
        return new Polynomial(Monomial.joined(monomials, other.monomials));
    }

    Polynomial plus(double number) {
        return plus(of(number));
    }

    Polynomial minus(Polynomial other) {
        return plus(other.times(-1));
    }

    /** This minus {@code other}, where each monomial that both have is removed, so that it causes no rounding error. */
    Polynomial cancel(Polynomial other) {
        List<Monomial> remaining = new ArrayList<>(monomials);
        for (Monomial monomial : other.monomials) {
            if (!remaining.remove(monomial)) {
                remaining.add(monomial.times(-1));
            }
        }
        return new Polynomial(remaining);
    }

    Polynomial times(double factor) {
        return map(monomial -> monomial.times(factor));
    }

    Polynomial times(Polynomial other) {
        requireFew((double) monomials.size() * other.monomials.size());
        List<Monomial> products = new ArrayList<>();
        for (Monomial left : monomials) {
            other.monomials.forEach(right -> products.add(left.times(right)));
        }
        return new Polynomial(products);
    }

    /** The square, with each cross term once, and with the square of each monomial without a node inflated by {@code inflation}. */
    Polynomial square(double inflation) {
        requireFew(monomials.size() * (monomials.size() + 1.0) / 2);
        List<Monomial> products = new ArrayList<>();
        for (int i = 0; i < monomials.size(); i++) {
            Monomial monomial = monomials.get(i);
            monomials
                    .subList(0, i)
                    .forEach(earlier -> products.add(monomial.times(earlier).times(2)));
            boolean inflated = monomials.size() > 1 && monomial.uses().stream().allMatch(use -> use.node() < 0);
            products.add(monomial.times(monomial).times(inflated ? 1 + inflation : 1));
        }
        return new Polynomial(products);
    }

    Polynomial sum(Shape dims) {
        Polynomial sum = this;
        for (Dim dim : dims) {
            sum = sum.map(monomial -> monomial.sum(dim));
        }
        return sum;
    }

    Polynomial map(UnaryOperator<Monomial> change) {
        return new Polynomial(monomials.stream().map(change).toList());
    }

    private static void requireFew(double count) {
        if (count > MAX_MONOMIALS) {
            throw new NotConjugateException("its density multiplies out to more than " + MAX_MONOMIALS
                    + " terms; write long sums as one product along a dimension");
        }
    }
}

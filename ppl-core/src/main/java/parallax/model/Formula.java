package parallax.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Leaf;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Writes an expression as a modeller would: sites by their names, and no more brackets than it needs. */
final class Formula {
    private static final int DEPTH = 10;

    /** The precedence of a formula's outermost operator, lowest first. */
    private enum Precedence {
        COMPARISON,
        SUM,
        PRODUCT,
        POWER,
        ATOM
    }

    private record Text(String text, Precedence precedence) {
        String atLeast(Precedence needed) {
            return precedence.compareTo(needed) < 0 ? "(" + text + ")" : text;
        }
    }

    private final Map<Expr, String> names = new HashMap<>();

    /** From now on, writes this site's value as its name. */
    void registerSite(Site site) {
        names.putIfAbsent(site.value(), site.name());
    }

    String of(Expr value) {
        return write(value, DEPTH).text;
    }

    private Text write(Expr node, int depth) {
        String name = names.get(node);
        if (name != null || depth == 0) {
            return atom(name == null ? "..." : name);
        } else if (node.op() instanceof Leaf leaf) {
            return leaf(leaf, node);
        } else if (node.is(Functions.ADD) && node.arg(1).isAll(0)) {
            return write(node.arg(0), depth);
        }
        boolean carriesOdds = node.is(Functions.SIGMOID) || node.is(Functions.SOFTPLUS);
        List<Text> args = new ArrayList<>();
        for (Expr arg : carriesOdds ? node.args().subList(0, 1) : node.args()) {
            args.add(write(arg, depth - 1));
        }
        if (node.op() instanceof Gather) {
            return atom(args.get(0).atLeast(Precedence.ATOM) + "[" + listed(args.subList(1, args.size())) + "]");
        } else if (node.op() instanceof Elementwise
                && !Character.isLetter(node.op().name().charAt(0))
                && args.size() == 2) {
            return infix(node, args.get(0), args.get(1));
        }
        String function = node.op().name();
        int bracket = function.indexOf('[');
        return atom(
                bracket < 0
                        ? function + "(" + listed(args) + ")"
                        : function.substring(0, bracket) + "(" + listed(args) + ", over "
                                + names(node.op().actsOn()) + ")");
    }

    private static Text leaf(Leaf leaf, Expr node) {
        if (leaf instanceof Leaf.Fill fill) {
            return new Text(number(fill.value()), fill.value() < 0 ? Precedence.PRODUCT : Precedence.ATOM);
        } else if (leaf instanceof Leaf.Ramp
                && node.shape().rank() == 1
                && node.shape().size() > 1) {
            Tensor positions = node.value();
            double step = positions.cell(1) - positions.cell(0);
            String scaled = (step == 1 ? "" : number(step) + " * ") + names(node.shape());
            return positions.cell(0) == 0
                    ? new Text(scaled, step == 1 ? Precedence.ATOM : Precedence.PRODUCT)
                    : new Text(scaled + " + " + number(positions.cell(0)), Precedence.SUM);
        }
        return atom(leaf instanceof Leaf.Variable ? leaf.name() : "data[" + names(node.shape()) + "]");
    }

    private static Text infix(Expr node, Text left, Text right) {
        if (node.is(Functions.MULTIPLY) && node.arg(1).isAll(-1)) {
            return new Text("-" + left.atLeast(Precedence.POWER), Precedence.PRODUCT);
        } else if (node.is(Functions.POWER)) {
            return node.arg(1).isAll(0.5)
                    ? atom("sqrt(" + left.text + ")")
                    : node.arg(1).isAll(-1)
                            ? new Text("1 / " + left.atLeast(Precedence.POWER), Precedence.PRODUCT)
                            : new Text(
                                    left.atLeast(Precedence.ATOM) + "^" + right.atLeast(Precedence.ATOM),
                                    Precedence.POWER);
        }
        String operator = node.op().name();
        Precedence precedence =
                switch (operator) {
                    case "+", "-" -> Precedence.SUM;
                    case "*", "/" -> Precedence.PRODUCT;
                    default -> Precedence.COMPARISON;
                };
        Precedence onRight =
                switch (operator) {
                    case "+", "*" -> precedence;
                    case "-" -> Precedence.PRODUCT;
                    case "/" -> Precedence.POWER;
                    default -> Precedence.SUM;
                };
        Precedence onLeft = precedence == Precedence.COMPARISON ? Precedence.SUM : precedence;
        return new Text(left.atLeast(onLeft) + " " + operator + " " + right.atLeast(onRight), precedence);
    }

    private static Text atom(String text) {
        return new Text(text, Precedence.ATOM);
    }

    private static String listed(List<Text> args) {
        return String.join(", ", args.stream().map(Text::text).toList());
    }

    private static String names(Shape shape) {
        return String.join(", ", shape.dims().stream().map(Dim::name).toList());
    }

    private static String number(double value) {
        String text = Double.toString(value).replace(".0E", "E").replace('E', 'e');
        return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
    }
}

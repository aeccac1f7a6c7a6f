package parallax.examples.lessons;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.report.Chart;
import parallax.tensor.Shape;

/** Lesson 3: automatic differentiation, seen as a graph. */
public final class Differentiation {
    static final Expr MU = Expr.variable("mu", Shape.SCALAR);
    static final Expr SD = Expr.variable("sd", Shape.SCALAR);

    /** The log density of a normal at 2, less its constant. */
    static final Expr LOG_P = MU.minus(2).dividedBy(SD).square().times(-0.5).minus(SD.log());

    static final List<Expr> GRADIENT = Gradients.of(LOG_P, List.of(MU, SD));

    private Differentiation() {}

    static double valueAt(Expr formula, double mu, double sd) {
        return Graphs.substitute(formula, Map.of(MU, Expr.of(mu), SD, Expr.of(sd)))
                .value()
                .get();
    }

    /** How far a central difference is from the derivative by sd, at mu = 0.5 and sd = 0.7. */
    static double errorOfDifference(double step) {
        double rise = valueAt(LOG_P, 0.5, 0.7 + step) - valueAt(LOG_P, 0.5, 0.7 - step);
        return Math.abs(rise / (2 * step) - valueAt(GRADIENT.get(1), 0.5, 0.7));
    }

    /** The graph as a Mermaid flowchart. What only the gradient needs is shaded. */
    static String flowchart() {
        List<Expr> forward = Graphs.inOrder(List.of(LOG_P));
        List<Expr> nodes = new ArrayList<>(Graphs.inOrder(List.of(LOG_P, GRADIENT.get(0), GRADIENT.get(1))));
        nodes.removeIf(Expr::isConstant);
        Map<Expr, String> results = Map.of(LOG_P, "log p", GRADIENT.get(0), "d/d mu", GRADIENT.get(1), "d/d sd");
        Function<Expr, String> name = node -> node.args().isEmpty() ? node.toString() : "v" + nodes.indexOf(node);

        StringBuilder text = new StringBuilder("flowchart LR\n  classDef backward fill:#fde0c0,color:#000\n");
        for (Expr node : nodes.stream().filter(node -> !node.args().isEmpty()).toList()) {
            Expr oneStep = node.over(node.args().stream()
                    .map(arg -> arg.isConstant() ? arg : Expr.variable(name.apply(arg), Shape.SCALAR))
                    .toList());
            List<String> inputs = node.args().stream()
                    .filter(nodes::contains)
                    .map(name)
                    .distinct()
                    .toList();
            text.append("  %s --> %s[\"%s = %s\"]%s\n"
                    .formatted(
                            String.join(" & ", inputs),
                            name.apply(node),
                            results.getOrDefault(node, name.apply(node)),
                            oneStep,
                            forward.contains(node) ? "" : ":::backward"));
        }
        return text.toString();
    }

    public static void main(String[] args) throws IOException {
        System.out.println(flowchart());

        double[] sds = Plots.grid(0.6, 4, 100);
        Chart tangents = Chart.titled("Tangents from the gradient, at mu = 0.5")
                .axes("sd", "log p")
                .line("log p", sds, Plots.map(sds, sd -> valueAt(LOG_P, 0.5, sd)));
        for (double at : new double[] {0.8, 1.5, 3}) {
            double height = valueAt(LOG_P, 0.5, at);
            double slope = valueAt(GRADIENT.get(1), 0.5, at);
            System.out.printf("At sd = %.1f the slope is %.3f%n", at, slope);
            double[] near = {0.75 * at, 1.25 * at};
            tangents = tangents.line("tangent", near, Plots.map(near, sd -> height + slope * (sd - at)));
        }
        double[] powers = Plots.grid(-15, -1, 57);
        Plots.show(
                "Differentiation",
                tangents,
                Chart.titled("No step makes a finite difference exact")
                        .axes("log10 of the step", "error")
                        .logY()
                        .line("error", powers, Plots.map(powers, power -> errorOfDifference(Math.pow(10, power)))));
    }
}

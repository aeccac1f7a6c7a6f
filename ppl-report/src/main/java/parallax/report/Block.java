package parallax.report;

import java.util.List;
import java.util.Map;
import parallax.BadInputException;

/** One part of a {@link Page}, as wide as the page. */
sealed interface Block {
    void write(Html html);

    record Heading(String text, int position) implements Block {
        @Override
        public void write(Html html) {
            html.element("h2 id=\"section" + position + '"', text);
        }
    }

    record Paragraph(String text) implements Block {
        @Override
        public void write(Html html) {
            html.element("p", text);
        }
    }

    record Facts(Map<String, String> facts) implements Block {
        @Override
        public void write(Html html) {
            html.markup("<dl class=\"facts\">");
            for (Map.Entry<String, String> fact : facts.entrySet()) {
                html.markup("<div>")
                        .element("dt", fact.getKey())
                        .element("dd", fact.getValue())
                        .markup("</div>");
            }
            html.markup("</dl>\n");
        }
    }

    record Statements(String style, String heading, List<String> statements) implements Block {
        @Override
        public void write(Html html) {
            if (!statements.isEmpty()) {
                html.markup("<section class=\"" + style + "\">")
                        .element("h3", heading)
                        .markup("<ul>");
                for (String statement : statements) {
                    html.element("li", statement);
                }
                html.markup("</ul></section>\n");
            }
        }
    }

    record Grid(int columns, List<Figure> figures) implements Block {
        public Grid {
            if (columns < 1) {
                throw new BadInputException("A grid needs at least 1 column, not " + columns + ".");
            }
        }

        @Override
        public void write(Html html) {
            html.markup("<div class=\"grid\" style=\"--columns:" + columns + "\">\n");
            for (Figure figure : figures) {
                figure.write(html.markup("<figure>").element("figcaption", figure.title));
                html.markup("</figure>\n");
            }
            html.markup("</div>\n");
        }
    }

    record Menu(String label, Map<String, Grid> choices) implements Block {
        @Override
        public void write(Html html) {
            html.markup(choices.size() > 1 ? "<div class=\"menu\"><label>" : "<div class=\"menu\"><label hidden>")
                    .text(label)
                    .markup(" <select>");
            for (String name : choices.keySet()) {
                html.markup("<option>").text(name).markup("</option>");
            }
            html.markup("</select></label>\n");
            for (Grid grid : choices.values()) {
                grid.write(html);
            }
            html.markup("</div>\n");
        }
    }
}

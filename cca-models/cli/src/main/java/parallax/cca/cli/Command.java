package parallax.cca.cli;

import java.io.IOException;
import picocli.CommandLine.ParseResult;

/** What a subcommand does. It is the user object of that subcommand's specification. */
interface Command {
    void run(ParseResult arguments, Console console) throws IOException;
}

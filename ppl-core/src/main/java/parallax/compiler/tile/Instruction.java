package parallax.compiler.tile;

/** One pass over the current line of a tile. Numbers name registers. Instructions have no state, so threads share them. */
interface Instruction {
    void run(Tile tile);
}

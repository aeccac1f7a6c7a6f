package parallax.compiler.tile;

import java.util.List;
import parallax.compiler.loop.Subroutine;
import parallax.numerics.Randomness;
import parallax.numerics.internal.IdleCores;
import parallax.numerics.internal.Parallel;

/** The instructions of a {@link LoopGroup}, which run once for each tile of its axis. */
final class TiledLoop implements Subroutine {
    /** Instructions that run in turn for each line of a tile. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Block(int lineCount, Instruction[] instructions) {}

    private final Block[] blocks;
    private final int axisLength;
    private final Chunks chunks;
    private final int[] allocation;
    private final int offsetRegisterCount;

    TiledLoop(List<Block> blocks, int axisLength, Chunks chunks, Registers registers, int offsetRegisterCount) {
        this.blocks = blocks.toArray(new Block[0]);
        this.axisLength = axisLength;
        this.chunks = chunks;
        this.allocation = registers.allocate();
        this.offsetRegisterCount = offsetRegisterCount;
    }

    @Override
    public Runnable bind(double[] work, double[] constants, Randomness randomness) {
        Tile[] tiles = new Tile[chunks.count];
        for (int chunk = 0; chunk < tiles.length; chunk++) {
            tiles[chunk] =
                    new Tile(work, constants, chunks.createPartialSums(), allocation.length, offsetRegisterCount);
        }
        if (tiles.length == 1) {
            return () -> runChunk(0, tiles[0]);
        }
        return () -> {
            IdleCores.forEach(tiles.length, chunk -> {
                chunks.clear(tiles[chunk].sums);
                runChunk(chunk, tiles[chunk]);
            });
            for (Tile tile : tiles) {
                chunks.merge(tile.sums, work);
            }
        };
    }

    private void runChunk(int chunk, Tile tile) {
        tile.acquireArrays(allocation);
        int tileCount = Tile.countTiles(axisLength);
        int end = Parallel.boundary(tileCount, chunk + 1, chunks.count);
        for (int index = Parallel.boundary(tileCount, chunk, chunks.count); index < end; index++) {
            tile.start = index * Tile.LENGTH;
            tile.length = Math.min(Tile.LENGTH, axisLength - tile.start);
            for (Block block : blocks) {
                for (tile.line = 0; tile.line < block.lineCount; tile.line++) {
                    for (Instruction instruction : block.instructions) {
                        instruction.run(tile);
                    }
                }
            }
        }
    }
}

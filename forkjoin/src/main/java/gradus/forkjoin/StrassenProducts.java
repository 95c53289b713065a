package gradus.forkjoin;

import gradus.simd.gemm.Block;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.Sink;
import java.util.ArrayList;
import java.util.List;

/** Strassen's seven formulas, nested to any depth and turned into packed products that need no workspace. */
final class StrassenProducts {

    /** Plus or minus the block at (row, col) of a matrix that is cut into a square grid. */
    private record Term(int sign, int row, int col) {
        Term negated() {
            return new Term(-sign, row, col);
        }

        boolean sameBlock(Term other) {
            return row == other.row && col == other.col;
        }
    }

    /** The sum of {@code a} times the sum of {@code b} is added to each of {@code c}. */
    private record Formula(List<Term> a, List<Term> b, List<Term> c) {}

    private static final Term Q11 = new Term(1, 0, 0), Q12 = new Term(1, 0, 1);
    private static final Term Q21 = new Term(1, 1, 0), Q22 = new Term(1, 1, 1);

    private static final List<Formula> SEVEN = List.of(
            new Formula(List.of(Q11, Q22), List.of(Q11, Q22), List.of(Q11, Q22)),
            new Formula(List.of(Q21, Q22), List.of(Q11), List.of(Q21, Q22.negated())),
            new Formula(List.of(Q11), List.of(Q12, Q22.negated()), List.of(Q12, Q22)),
            new Formula(List.of(Q22), List.of(Q21, Q11.negated()), List.of(Q11, Q21)),
            new Formula(List.of(Q11, Q12), List.of(Q22), List.of(Q11.negated(), Q12)),
            new Formula(List.of(Q21, Q11.negated()), List.of(Q11, Q12), List.of(Q22)),
            new Formula(List.of(Q12, Q22.negated()), List.of(Q21, Q22), List.of(Q11)));

    private final int grid;
    private final List<Formula> formulas;

    /** No levels leave the one classical product. */
    StrassenProducts(int levels) {
        grid = 1 << levels;
        List<Formula> nested = List.of(new Formula(List.of(Q11), List.of(Q11), List.of(Q11)));
        for (int level = 0; level < levels; level++) {
            nested = nested.stream()
                    .flatMap(outer -> SEVEN.stream().map(inner -> nest(outer, inner)))
                    .toList();
        }
        formulas = nested;
    }

    /** The side of one block. Where the grid does not divide a matrix, its last blocks are padded with zeros. */
    int blockSize(int size) {
        return Math.ceilDiv(size, grid);
    }

    /** The products that make C = A·B when they are computed in this order. */
    List<BlockProduct> of(Block a, Block b, Block c) {
        List<BlockProduct> products = new ArrayList<>();
        for (int number = 0; number < formulas.size(); number++) {
            Formula formula = formulas.get(number);
            products.add(new BlockProduct(sum(a, formula.a), sum(b, formula.b), outputs(c, number)));
        }
        return products;
    }

    private BlockSum sum(Block matrix, List<Term> terms) {
        BlockSum.Addend[] addends = terms.stream()
                .map(term -> new BlockSum.Addend(term.sign, block(matrix, term)))
                .toArray(BlockSum.Addend[]::new);
        return new BlockSum(blockSize(matrix.rows()), blockSize(matrix.cols()), addends);
    }

    /** The first product to reach a block of C overwrites it, and only the last may search it. */
    private Sink outputs(Block c, int number) {
        List<Output> outputs = new ArrayList<>();
        for (Term term : formulas.get(number).c) {
            boolean first = !reaches(formulas.subList(0, number), term);
            boolean last = !reaches(formulas.subList(number + 1, formulas.size()), term);
            Output output = first ? Output.overwrite(block(c, term)) : Output.add(block(c, term));
            Output signed = term.sign < 0 ? output.negated() : output;
            outputs.add(last ? signed.searched() : signed);
        }
        return new Fanout(outputs);
    }

    private Block block(Block matrix, Term term) {
        int rows = blockSize(matrix.rows()), cols = blockSize(matrix.cols());
        return matrix.part(term.row * rows, term.col * cols, rows, cols);
    }

    private static boolean reaches(List<Formula> formulas, Term block) {
        return formulas.stream().flatMap(formula -> formula.c.stream()).anyMatch(block::sameBlock);
    }

    /** The inner formula applied to the quarters of each block of the outer one. */
    private static Formula nest(Formula outer, Formula inner) {
        return new Formula(nest(outer.a, inner.a), nest(outer.b, inner.b), nest(outer.c, inner.c));
    }

    private static List<Term> nest(List<Term> blocks, List<Term> quarters) {
        return blocks.stream()
                .flatMap(block -> quarters.stream()
                        .map(quarter -> new Term(
                                block.sign * quarter.sign, 2 * block.row + quarter.row, 2 * block.col + quarter.col)))
                .toList();
    }
}

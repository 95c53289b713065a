package gradus.simulator.ptx;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** A recursive-descent parser. It checks no more than it needs to, since the text comes from a compiler. */
final class PtxParser {
    private static final Pattern FILE = Pattern.compile("\\.file\\s+(\\d+)\\s+\"([^\"]*)\"");
    private static final Pattern FLOAT_BITS = Pattern.compile("0[fF]\\p{XDigit}{8}|0[dD]\\p{XDigit}{16}");
    private static final Pattern DECIMAL = Pattern.compile("\\d+\\.\\d*");

    /** Only the toolkit's headers keep a full path. Their lines would mean nothing to the reader of a message. */
    private static final Pattern TOOLKIT_FILE = Pattern.compile("/.*");

    private final PtxTokens tokens;
    private final Scope moduleScope = new Scope(null);
    private final List<Variable> variables = new ArrayList<>();
    private final Map<Long, String> files = new HashMap<>();

    /** By file, line and column, which is how a later {@code .loc} names its caller. */
    private final Map<List<Long>, SourceLine> places = new HashMap<>();

    private SourceLine line = SourceLine.UNKNOWN;

    PtxParser(String text) {
        tokens = new PtxTokens(text);
        // These come last in the text, after the lines that refer to them.
        FILE.matcher(text).results().forEach(file -> files.put(Long.valueOf(file.group(1)), file.group(2)));
    }

    PtxModule module() {
        List<PtxFunction> functions = new ArrayList<>();
        while (!tokens.peek().isEmpty()) {
            switch (tokens.peek()) {
                case ".version", ".target", ".address_size", ".file", ".pragma" -> tokens.skipLine();
                case ".section" -> tokens.skipPast("}");
                case ".visible", ".extern", ".weak", ".common" -> tokens.expect(tokens.peek());
                case ".entry", ".func" -> function().ifPresent(functions::add);
                default -> declaration(moduleScope);
            }
        }
        return new PtxModule(variables, functions);
    }

    /** Empty for a declaration without a body. */
    private Optional<PtxFunction> function() {
        boolean isKernel = tokens.take().equals(".entry");
        Scope scope = new Scope(moduleScope);
        List<Variable> results = parameters(scope);
        String name = tokens.take();
        List<Variable> parameters = parameters(scope);
        long mostThreads = Long.MAX_VALUE;
        while (!tokens.accept("{")) {
            String word = tokens.take();
            if (word.equals(";") || word.isEmpty()) {
                return Optional.empty();
            } else if (word.equals(".maxntid") || word.equals(".reqntid")) {
                mostThreads = tokens.takeInteger();
                while (tokens.accept(",")) {
                    mostThreads *= tokens.takeInteger();
                }
            }
        }
        line = SourceLine.UNKNOWN;
        List<Statement> statements = new ArrayList<>();
        body(scope, statements);
        statements.add(new Statement(null, List.of("ret"), List.of(), line));
        return Optional.of(new PtxFunction(name, isKernel, results, parameters, mostThreads, statements));
    }

    private List<Variable> parameters(Scope scope) {
        List<Variable> parameters = new ArrayList<>();
        if (tokens.accept("(")) {
            while (!tokens.accept(")")) {
                parameters.add(variable(scope));
                tokens.accept(",");
            }
        }
        return parameters;
    }

    private void body(Scope scope, List<Statement> statements) {
        while (!tokens.accept("}")) {
            if (tokens.accept("{")) {
                body(new Scope(scope), statements);
            } else if (tokens.accept(".loc")) {
                location();
            } else if (tokens.accept(".pragma") || tokens.accept(".callprototype")) {
                tokens.skipPast(";");
            } else if (tokens.peek().startsWith(".reg")) {
                registers(scope);
            } else if (tokens.peek().startsWith(".")) {
                declaration(scope);
            } else if (!tokens.accept(";")) {
                PtxOperand guard = tokens.accept("@") ? operand(scope) : null;
                String word = tokens.take();
                if (tokens.accept(":")) {
                    label(word, scope, statements);
                } else {
                    statements.add(new Statement(guard, List.of(word.split("\\.", -1)), operands(scope, ";"), line));
                }
            }
        }
    }

    /** A switch's table of labels is kept as a statement, which the jump through it looks up. */
    private void label(String name, Scope scope, List<Statement> statements) {
        scope.declare(name, new Scope.Label(statements.size()));
        if (tokens.accept(".branchtargets")) {
            statements.add(new Statement(null, List.of("branchtargets"), operands(scope, ";"), line));
        }
    }

    /** {@code .loc 2 42 5, function_name $L__info_string0, inlined_at 1 16 5} */
    private void location() {
        List<Long> place = place();
        SourceLine caller = null;
        if (tokens.accept(",")) {
            tokens.skipPast("inlined_at");
            caller = places.get(place());
        }
        String file = files.getOrDefault(place.get(0), "");
        if (place.get(1) != 0 && !TOOLKIT_FILE.matcher(file).matches()) {
            line = new SourceLine(file, place.get(1).intValue(), caller);
        } else if (caller != null) {
            line = caller;
        }
        places.put(place, line);
    }

    private List<Long> place() {
        return List.of(tokens.takeInteger(), tokens.takeInteger(), tokens.takeInteger());
    }

    private void registers(Scope scope) {
        while (tokens.peek().startsWith(".")) {
            tokens.expect(tokens.peek());
        }
        do {
            String name = tokens.take();
            if (tokens.accept("<")) {
                scope.declareRegisters(name);
                tokens.skipPast(">");
            } else {
                scope.declare(name, new Scope.Register(name, scope));
            }
        } while (tokens.accept(","));
        tokens.expect(";");
    }

    private void declaration(Scope scope) {
        Variable variable = variable(scope);
        if (variable.space() == Space.GLOBAL || variable.space() == Space.CONSTANT) {
            variables.add(variable);
        }
        tokens.expect(";");
    }

    /** {@code .const .align 4 .b8 weights[16] = {0, 0, 192, 63}} */
    private Variable variable(Scope scope) {
        String first = tokens.take();
        Space space = Space.named(first.replaceFirst("\\.", "")).orElseThrow(() -> tokens.unexpected(first));
        PtxType type = PtxType.B8;
        while (tokens.peek().startsWith(".")) {
            String attribute = tokens.take();
            type = PtxType.named(attribute.substring(1)).orElse(type);
            if (attribute.equals(".align")) {
                var _ = tokens.takeInteger();
            } else if (tokens.accept("(")) {
                tokens.skipPast(")");
            }
        }
        String name = tokens.take();
        long bytes = type.bytes();
        while (tokens.accept("[")) {
            bytes *= tokens.peek().equals("]") ? 0 : tokens.takeInteger();
            tokens.expect("]");
        }
        List<PtxOperand> initial = List.of();
        if (tokens.accept("=")) {
            initial = tokens.accept("{") ? operands(scope, "}") : List.of(operand(scope));
        }
        Variable variable = new Variable(name, space, type, bytes, initial, scope);
        scope.declare(name, variable);
        return variable;
    }

    private List<PtxOperand> operands(Scope scope, String end) {
        List<PtxOperand> operands = new ArrayList<>();
        while (!tokens.accept(end)) {
            PtxOperand operand = operand(scope);
            operands.add(tokens.accept("|") ? new PtxOperand.Group(List.of(operand, operand(scope))) : operand);
            tokens.accept(",");
        }
        return operands;
    }

    private PtxOperand operand(Scope scope) {
        if (tokens.accept("{")) {
            return new PtxOperand.Group(operands(scope, "}"));
        } else if (tokens.accept("(")) {
            return new PtxOperand.Group(operands(scope, ")"));
        } else if (tokens.accept("[")) {
            PtxOperand inside = operands(scope, "]").getFirst();
            return inside instanceof PtxOperand.Address ? inside : new PtxOperand.Address(inside, 0);
        } else if (tokens.accept("!")) {
            return new PtxOperand.Not(operand(scope));
        } else if (tokens.peek().isEmpty()) {
            throw tokens.unexpected("the end");
        }
        boolean isNumber =
                tokens.peek().equals("-") || Character.isDigit(tokens.peek().charAt(0));
        PtxOperand base = isNumber ? number() : new PtxOperand.Name(tokens.take(), scope);
        if (tokens.accept("(")) { // generic(name) in an initial value, or 0xFF00(name), which picks one byte of it.
            PtxOperand inside = operands(scope, ")").getFirst();
            base = isNumber ? new PtxOperand.Group(List.of(base, inside)) : inside;
        }
        return tokens.accept("+") || tokens.peek().equals("-")
                ? new PtxOperand.Address(base, tokens.takeInteger())
                : base;
    }

    private PtxOperand number() {
        int sign = tokens.accept("-") ? -1 : 1;
        if (FLOAT_BITS.matcher(tokens.peek()).matches()) {
            String digits = tokens.take().substring(2);
            long bits = Long.parseUnsignedLong(digits, 16);
            return digits.length() == 8
                    ? new PtxOperand.Bits(bits)
                    : new PtxOperand.Real(Double.longBitsToDouble(bits));
        }
        return DECIMAL.matcher(tokens.peek()).matches()
                ? new PtxOperand.Real(sign * Double.parseDouble(tokens.take()))
                : new PtxOperand.Bits(sign * tokens.takeInteger());
    }
}

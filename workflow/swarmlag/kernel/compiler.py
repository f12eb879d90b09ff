"""How Numba is to compile kernels, and above all their loops over lanes.

LLVM cannot know that the rows of arrays never overlap. It would check that before each loop, keep
a second copy of the loop for when they do, and not vectorise a loop that has more than a few rows.
So `lanes_of` marks a loop, and the compiler here says of it what `#pragma omp simd` says in C.
"""

from typing import Any

from llvmlite import ir
from llvmlite.binding import set_option
from numba import types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.extending import intrinsic

for _option in (
    "-enable-noalias-to-md-conversion=false",  # its notes in a loop would void the mark
    "-hoist-runtime-checks=false",  # a check for a whole nest of loops fails on rows of one array
    "-vectorizer-maximize-bandwidth",  # one float64 in a loop would halve its vectors
    "-unroll-runtime=false",  # these two only slow compiling
    "-enable-epilogue-vectorization=false",
):
    set_option("swarmlag", _option)

_INT = ir.IntType(32)
_ACCESSES = ir.LoadInstr, ir.StoreInstr, ir.CallInstr

_HINTS = {  # for each kind of loop, by the name of the instruction that marks it
    "vectorised": {"interleave.count": 1},
    "unrolled": {"vectorize.width": 1, "interleave.count": 8},
}


def _marked_range(mark: str) -> Any:
    def typed(context: Any, array: Any) -> Any:
        ranged = context.resolve_function_type(range, (types.intp,), {})

        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            shape = context.make_array(array)(context, builder, arguments[0]).shape
            count = builder.extract_value(shape, array.ndim - 1, name=mark)
            return context.get_function(range, ranged)(builder, [count])

        return ranged.return_type(array), generate

    return intrinsic(typed)


# The range of an array's last axis, for a loop in which no lane touches what another writes.
lanes_of = _marked_range("vectorised")
# The same, for a loop that only moves numbers to or from scattered places. Vectors would be slower.
scattered = _marked_range("unrolled")


class _Distinct(ir.MDValue):
    """Metadata that is known by its identity, which llvmlite has no class for."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, (), name=str(len(module.metadata)))

    def descr(self, buffer: list[str]) -> None:
        buffer.append("distinct ")
        super().descr(buffer)

    __hash__, __eq__ = object.__hash__, object.__eq__


class _Lower(Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self._loops: dict[ir.Block, str] = {}  # the block that jumps into each, and its mark

    def lower_block(self, block: Any) -> None:
        first, known = self.builder.block, len(self.function.blocks)
        super().lower_block(block)
        for made in (first, *self.function.blocks[known:]):
            for mark in {each.name.partition(".")[0] for each in made.instructions} & _HINTS.keys():
                self._loops[self.builder.block] = mark

    def _hint(self, entry: ir.Block, hints: dict[str, Any]) -> None:
        """Hints go on the jumps back. LLVM would drop an empty block, and its hints with it."""
        module, header = self.module, entry.terminator.operands[0]
        loop, procedure = _Distinct(module), ir.FunctionType(ir.VoidType(), [])
        nothing = module.declare_intrinsic("llvm.sideeffect", (), procedure)
        loop.operands = loop, *(module.add_metadata([f"llvm.loop.{k}", hints[k]]) for k in hints)
        for block in self.function.blocks:
            if block is not entry and header in getattr(block.terminator, "operands", ()):
                block.terminator.set_metadata("llvm.loop", loop)
                with self.builder.goto_block(block):
                    self.builder.call(nothing, [])

    def post_lower(self) -> None:
        super().post_lower()
        if not self._loops:
            return
        group = _Distinct(self.module)
        for entry, mark in self._loops.items():
            hints = {name: _INT(count) for name, count in _HINTS[mark].items()}
            self._hint(entry, hints | {"parallel_accesses": group})
        for block in self.function.blocks:
            for each in block.instructions:
                if isinstance(each, _ACCESSES):
                    each.set_metadata("llvm.access.group", group)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name, lowering_class = "swarmlag_lowering", _Lower


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is NativeLowering else step, what) for step, what in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


OPTIONS = {
    "pipeline_class": _Compiler,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}

"""Has Numba compile a kernel, and all that it calls, as one program.

Left alone, Numba optimises and emits each function by itself and again inside every caller, and must keep each one's
long list of arguments. As one program they compile in a third of the time, and run faster.
"""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import compiler, config, ir, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

# Without Numba's runtime (NRT) there is no reference counting, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Part(JITCodeLibrary):
    """A function's code, which is only ever linked into a program."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Program(_Part):
    """A function that Python calls, with private copies of all that it calls."""

    long_loops = False

    def finalize(self) -> None:
        module: Any = self._final_module
        public = {each.name for each in (*module.functions, *module.global_variables) if not each.is_declaration}
        for library in _callees(self, set()):
            module.link_in(library._final_module if type(library) is _Part else library._get_module_for_linking(), True)
        for each in (*module.functions, *module.global_variables):
            if not (each.is_declaration or each.name in public):
                each.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=3 if self.long_loops else 2)
        tuning.loop_vectorization = tuning.loop_unrolling = self.long_loops
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(module, builder)
        self._finalize_final_module()


def _callees(library: Any, seen: set[Any]) -> Iterator[Any]:
    """Callers come first, since the linker drops some functions that nothing has called yet."""
    for callee in library._linking_libraries:
        if callee not in seen:
            seen.add(callee)
            yield callee
            yield from _callees(callee, seen) if type(callee) is _Part else ()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Typing(FunctionPass):
    """Numba's type inference, with two changes.

    A kernel may return a part of an array, since none owns one. And every index counts from the start, which saves a
    test at each look-up.
    """

    _name = "tellstream_typing"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state.typemap, state.return_type, state.calltypes, _ = typed_passes.type_inference_stage(
            state.typingctx, state.targetctx, state.func_ir, state.args, state.return_type
        )
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Buffer):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


class _Compiler(compiler.CompilerBase):
    """Numba's own passes, less those for what kernels do not use, such as closures and whole-array arithmetic."""

    long_loops = False

    def define_pipelines(self) -> list[PassManager]:
        state: Any = self.state
        library = _Part if state.flags.no_cpython_wrapper else _Program
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.long_loops = self.long_loops
        state.library.enable_object_caching()
        passes = PassManager("tellstream")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            _Typing,
            typed_passes.PreLowerStripPhis,
            typed_passes.NopythonRewrites,
            typed_passes.IRLegalization,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class _LongLoopCompiler(_Compiler):
    long_loops = True


def callable_in_kernels(name: Any, function: Callable[..., Any]) -> None:
    """From now on, a kernel that calls the object `name` gets the code of `function`."""

    @cache
    def part(arguments: tuple[Any, ...]) -> Any:
        flags = cpu_target.options.parse_as_flags(compiler.Flags(), _OPTIONS | {"no_cpython_wrapper": True})
        flags.no_compile = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, pipeline_class=_Compiler)

    @wraps(function)
    def signature_of(*arguments: Any) -> Any:
        return part(tuple(map(_widened, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compiled = part(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, values)

    type_callable(name)(lambda context: signature_of)
    lower_builtin(name, types.VarArg(types.Any))(call)


def _widened(argument: Any) -> Any:
    """Numba would compile a kernel again for each constant and each width of integer that it is called with."""
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


def program(function: Callable[..., Any], folder: str | None, long_loops: bool) -> Any:
    """Numba's dispatcher for calls from Python, which caches its code in `folder`.

    Only long loops repay being vectorised and unrolled. Over a line's few words, that makes them slower.
    """
    passes = _LongLoopCompiler if long_loops else _Compiler
    settings: Any = config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, folder
    try:
        dispatcher: Any = numba.njit(function, cache=bool(folder), pipeline_class=passes, **_OPTIONS)
    finally:
        settings.CACHE_DIR = previous
    if folder:
        # Numba would first import all that its compiler needs, which takes half a second and is no use on a cache hit.
        dispatcher._cache.load_overload = dispatcher._cache._load_overload
    return dispatcher

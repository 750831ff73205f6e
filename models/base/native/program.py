"""Has Numba compile a kernel, and all that it calls, as one program.

Left alone, Numba optimises and emits each function by itself and again inside every caller, and must keep each one's
long list of arguments. As one program they compile in a third of the time, and run faster.
"""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import cgutils, compiler, config, typed_passes, types
from numba.core import untyped_passes as untyped
from numba.core.codegen import JITCodeLibrary
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.extending import lower_builtin, type_callable

# Without Numba's runtime (NRT) there is no reference counting, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Part(JITCodeLibrary):
    """A function's code, which is only ever linked into a program."""

    long_loops = False

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Program(_Part):
    """A function that Python calls, with private copies of all that it calls."""

    def finalize(self) -> None:
        module: Any = self._final_module
        public = {each.name for each in (*module.functions, *module.global_variables) if not each.is_declaration}
        callees = list(_callees(self, set()))
        if parts := [each._final_module for each in callees if type(each) is _Part]:
            module.link_in(_linked(parts))
        # Numba's own come last, since the linker drops those that nothing has called yet.
        for library in (each for each in callees if type(each) is not _Part):
            module.link_in(library._get_module_for_linking(), preserve=True)
        for each in (*module.functions, *module.global_variables):
            if not (each.is_declaration or each.name in public):
                each.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=3 if self.long_loops else 2)
        tuning.loop_vectorization = tuning.loop_unrolling = self.long_loops
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(module, builder)
        self._finalize_final_module()


def _callees(library: Any, seen: set[Any]) -> Iterator[Any]:
    for callee in library._linking_libraries:
        if callee not in seen:
            seen.add(callee)
            yield callee
            yield from _callees(callee, seen) if type(callee) is _Part else ()


def _linked(modules: list[Any]) -> Any:
    """By halves, since each link goes through all that the first module has."""
    if len(modules) == 1:
        return modules[0].clone()
    whole = _linked(modules[: len(modules) // 2])
    whole.link_in(_linked(modules[len(modules) // 2 :]))
    return whole


class _Lowering(Lower):
    """Reaches an array's element in a few instructions, where Numba takes forty to allow for a negative index."""

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if (element := self._element(value, index)) is None:
            return super().lower_getitem(resty, expr, value, index, signature)
        kind = self.typeof(value.name).dtype
        return self.context.cast(self.builder, self.context.unpack_value(self.builder, kind, element, 1), kind, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if (element := self._element(target_var, index_var)) is None:
            return super().lower_setitem(target_var, index_var, value_var, signature)
        kind = self.typeof(target_var.name).dtype
        return self.context.pack_value(self.builder, kind, self._cast_var(value_var, kind), element, 1)

    def _element(self, array: Any, index: Any) -> Any:
        kinds = self.typeof(array.name), self.typeof(index.name)
        places: Any = kinds[1] if isinstance(kinds[1], types.BaseTuple) else [kinds[1]]
        whole = isinstance(kinds[0], types.Buffer) and len(places) == kinds[0].ndim
        if not (whole and all(isinstance(it, types.Integer) and getattr(it, "literal_value", 0) >= 0 for it in places)):
            return None
        return element_pointer(self.context, self.builder, kinds, (self.loadvar(array.name), self.loadvar(index.name)))


def element_pointer(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Given the types and the values of an array and an index."""
    tupled = isinstance(kinds[1], types.BaseTuple)
    index = zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True) if tupled else [(values[1], kinds[1])]
    places = [context.cast(builder, place, kind, types.intp) for place, kind in index]
    model = context.data_model_manager[kinds[0]]
    data, shape, strides = (model.get(builder, values[0], member) for member in ("data", "shape", "strides"))
    shape, strides = cgutils.unpack_tuple(builder, shape), cgutils.unpack_tuple(builder, strides)
    layout, checked = kinds[0].layout, context.enable_boundscheck
    return cgutils.get_item_pointer2(context, builder, data, shape, strides, layout, places, boundscheck=checked)


class _LoweringPass(typed_passes.NativeLowering):
    lowering_class: Any = _Lowering


class _Compiler(compiler.Compiler):
    """Numba's own passes, less those for what kernels do not use, such as closures and whole-array arithmetic."""

    long_loops = False

    def _compile_core(self) -> Any:
        state: Any = self.state
        library: Any = _Part if state.flags.no_cpython_wrapper else _Program
        state.library = code = library(state.targetctx.codegen(), state.func_id.func_qualname)
        code.long_loops = self.long_loops
        code.enable_object_caching()
        with ConfigStack().enter(state.flags.copy()):
            for step in (untyped.TranslateByteCode, untyped.FixupArgs, untyped.GenericRewrites, untyped.ReconstructSSA):
                step().run_pass(state)
            # Not Numba's pass, which lets no function return a part of an array. Here none owns one.
            state.typemap, state.return_type, state.calltypes, _ = typed_passes.type_inference_stage(
                state.typingctx, state.targetctx, state.func_ir, state.args, state.return_type
            )
            for step in (typed_passes.PreLowerStripPhis, _LoweringPass, typed_passes.NoPythonBackend):
                step().run_pass(state)
        return state.cr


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

// A logical pointer cannot be cast, so a buffer is reached as wider elements through a second variable on its binding.
import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Decoration, Spv, StorageClass } from "./grammar/generated/enums.js";
import {
  annotate,
  annotationsOf,
  findDecoration,
  isInGroup,
  keepAnnotations,
  type SpirvAnnotation,
} from "./payload.js";
import { declarationOf } from "./type-declarations.js";

/** After every annotation of the input. */
const LAST = Number.MAX_SAFE_INTEGER;

function blockOf({ type }: Value): Type {
  return type.element!.kind === Kind.Array ? type.element!.element! : type.element!;
}

/** A storage buffer, in either of its two spellings. */
export function isWritableBlock(variable: Value): boolean {
  const block = blockOf(variable);
  if (block.kind !== Kind.Struct) return false;
  return (
    variable.type.storage === StorageClass.StorageBuffer ||
    findDecoration(block.declaration!, Decoration.BufferBlock) !== undefined
  );
}

/** A view copies and edits the decorations of a buffer and its block, which a group would share with others. */
export function isViewable(variable: Value): boolean {
  return isWritableBlock(variable) && !isInGroup(variable) && !isInGroup(blockOf(variable).declaration!);
}

function decorate(value: Value, ...literals: number[]): void {
  annotate(value, Spv.OpDecorate, literals, [], LAST);
}

function decorationOf({ code, literals }: SpirvAnnotation): Decoration | undefined {
  return code === Spv.OpDecorate ? literals[0] : code === Spv.OpMemberDecorate ? literals[1] : undefined;
}

export class Views {
  /** For each buffer, its views by element type. */
  private readonly views = new Map<Value, Map<Type, Value>>();
  private readonly originals = new Map<Value, Value>();

  constructor(private readonly module: Module) {}

  /** The binding of `variable` as a block that holds only an array of `element`. */
  of(variable: Value, element: Type): Value {
    const buffer = this.originals.get(variable) ?? variable;
    if (!this.views.has(buffer)) this.views.set(buffer, new Map());
    const views = this.views.get(buffer)!;
    if (!views.has(element)) {
      views.set(element, this.create(buffer, element));
      this.originals.set(views.get(element)!, buffer);
      buffer.flags &= ~Flag.Restrict;
    }
    return views.get(element)!;
  }

  /** Once the passes are done: retypes the buffers that may be, and declares that the views of the rest overlap. */
  finish(): void {
    for (const [buffer, byElement] of this.views) {
      const words = byElement.get(this.module.types.int(32));
      if (words !== undefined) this.readAsFloats(words);
      const views = [...byElement.values()].filter(isAccessed);
      if (views.length === 0) continue;
      const isRetyped = views.length === 1 && !isAccessed(buffer) && isNamelessBytes(buffer);
      for (const entry of buffer.users.filter(({ op }) => op === Op.EntryPoint)) {
        entry.setArgs([...entry.args.filter((arg) => !isRetyped || arg !== buffer), ...views]);
      }
      if (isRetyped) {
        this.module.globals = this.module.globals.filter((global) => global !== buffer);
        views[0].flags |= Flag.Pinned | Flag.Resource;
      } else if ([buffer, ...views].some(isWritten)) {
        [buffer, ...views].forEach(declareAliased);
      }
    }
  }

  /** If every word of a view is only ever a float, a view of floats spares the casts. */
  private readAsFloats(words: Value): void {
    const float = this.module.types.float(32);
    const accesses = words.users.flatMap((chain) => chain.users);
    const castOf = (access: Value): Value | null => (access.op === Op.Load ? access.soleUser : access.args[1]);
    const isFloat = (access: Value, cast = castOf(access)): boolean =>
      cast?.op === Op.Bitcast && (access.op === Op.Load ? cast : cast.args[0]).type === float;
    if (accesses.length === 0 || !accesses.every((access) => isFloat(access))) return;

    const floats = this.of(words, float);
    for (const chain of [...words.users]) {
      chain.setArg(0, floats);
      chain.type = this.module.types.pointerLike(chain.type, float);
    }
    for (const access of accesses) {
      const cast = castOf(access)!;
      if (access.op === Op.Store) {
        access.setArg(1, cast.args[0]);
      } else {
        access.type = float;
        cast.replaceUsesWith(access);
      }
      if (cast.uses === 0) cast.erase();
    }
  }

  private create(buffer: Value, element: Type): Value {
    const { module } = this;
    const { types } = module;
    const original = blockOf(buffer);
    const array = types.sequence(Kind.Array, element, 0);
    decorate(declarationOf(module, array), Decoration.ArrayStride, (element.bits / 8) * element.lanes);

    let type = types.struct([array]);
    const block = declarationOf(module, type);
    decorate(block, buffer.type.storage === StorageClass.Uniform ? Decoration.BufferBlock : Decoration.Block);
    annotate(block, Spv.OpMemberDecorate, [0, Decoration.Offset, 0], [], LAST);
    for (const access of [Decoration.NonWritable, Decoration.NonReadable, Decoration.Restrict]) {
      const members = annotationsOf(original.declaration!).filter(
        (each) => each.code === Spv.OpMemberDecorate && decorationOf(each) === access,
      );
      if (new Set(members.map(({ literals }) => literals[0])).size === original.count)
        annotate(block, Spv.OpMemberDecorate, [0, access], [], LAST);
    }

    const descriptors = buffer.type.element!;
    if (descriptors !== original) {
      // The length may be a specialization constant, so the declaration is copied.
      type = types.sequence(Kind.Array, type, descriptors.count);
      type.declaration = module.copy(descriptors.declaration!, descriptors.declaration!.args.with(0, block));
      type.declaration.type = type;
      type.declaration.annotations = null;
    }
    const view = module.create(Op.Global, types.pointerLike(buffer.type, type), null, Flag.Decorated);
    view.annotations = buffer.annotations;
    keepAnnotations(view, ({ code }) => code === Spv.OpDecorate);
    module.globals.push(view);
    return view;
  }
}

function isAccessed({ users }: Value): boolean {
  return users.some(({ op }) => op !== Op.EntryPoint);
}

function isNamelessBytes(buffer: Value): boolean {
  const block = blockOf(buffer);
  const isNamed = [buffer, block.declaration!]
    .flatMap(annotationsOf)
    .some(({ code }) => code === Spv.OpName || code === Spv.OpMemberName);
  const [{ kind, count, element }] = block.members;
  return (
    !isNamed && block.count === 1 && kind === Kind.Array && count === 0 && element!.bits === 8 && element!.lanes === 1
  );
}

function isWritten(variable: Value): boolean {
  const pending = [...variable.users];
  for (const user of pending) {
    if (user.op === Op.Access) for (const next of user.users) pending.push(next);
    else if (
      user.op !== Op.Load &&
      user.op !== Op.EntryPoint &&
      user.code !== Spv.OpArrayLength &&
      !user.has(Flag.Debug)
    )
      return true;
  }
  return false;
}

function declareAliased(variable: Value): void {
  for (const owner of [variable, blockOf(variable).declaration!])
    keepAnnotations(owner, (each) => decorationOf(each) !== Decoration.Restrict);
  if (findDecoration(variable, Decoration.Aliased) === undefined) decorate(variable, Decoration.Aliased);
}

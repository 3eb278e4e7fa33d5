// What a session lets its client choose, such as the model and the mode, and how a choice is made.
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { RemoteError } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { causeOf } from './errors.js';
import type { AcpProfile, OpenSession } from './profile.js';

type Value = string | boolean;

const offeredOption = z.object({
  id: z.string(),
  category: z.string().optional(),
  current: z.union([z.string(), z.boolean()]).optional(),
  choices: z.array(z.object({ value: z.union([z.string(), z.boolean()]), name: z.string().optional() })),
  method: z.enum(['session/set_config_option', 'session/set_mode', 'session/set_model']),
});

export type OfferedOption = z.infer<typeof offeredOption>;

const choice = z.object({ value: z.string(), name: text });
const choiceOrGroup = z.union([choice, z.object({ options: listOf(choice) }).transform(({ options }) => options)]);

const offers = z.object({
  configOptions: listOf(
    z.object({
      id: z.string(),
      category: text,
      currentValue: z.union([z.string(), z.boolean()]),
      options: listOf(choiceOrGroup),
    }),
  ),
  // The earlier forms of the same.
  modes: maybe(z.object({ currentModeId: text, availableModes: listOf(z.object({ id: z.string(), name: text })) })),
  models: maybe(
    z.object({ currentModelId: text, availableModels: listOf(z.object({ modelId: z.string(), name: text })) }),
  ),
});

/** The options in the reply that opens a session, or in an update of them. */
export function optionsIn(said: JsonObject): OfferedOption[] {
  const { configOptions, modes, models } = offers.parse(said);
  const options = configOptions.map(({ id, category, currentValue, options }): OfferedOption => {
    const choices = typeof currentValue === 'boolean' ? [{ value: true }, { value: false }] : options.flat();
    return { id, category, current: currentValue, choices, method: 'session/set_config_option' };
  });
  const earlier = (id: string, rest: Omit<OfferedOption, 'id'>): void => {
    if (!find(options, id)) options.push({ id, category: id, ...rest });
  };
  if (models) {
    const choices = models.availableModels.map(({ modelId, name }) => ({ value: modelId, name }));
    earlier('model', { current: models.currentModelId, choices, method: 'session/set_model' });
  }
  if (modes) {
    const choices = modes.availableModes.map(({ id, name }) => ({ value: id, name }));
    earlier('mode', { current: modes.currentModeId, choices, method: 'session/set_mode' });
  }
  return options;
}

/** The option with that id or category, and its value with that id or name. An error lists the choices. */
function choose(offered: OfferedOption[], key: string, wanted: Value): { option: OfferedOption; value: Value } {
  const option = find(offered, key);
  if (!option) {
    const keys = offered.map(({ id, category = id }) => (category === id ? id : `${id} (${category})`));
    throw new Error(`it has no option "${key}". It offers ${keys.length > 0 ? keys.join(', ') : 'none'}`);
  }
  const isLike = (word: Value | undefined): boolean => String(word).toLowerCase() === String(wanted).toLowerCase();
  const { choices } = option;
  const exact = choices.find(({ value }) => value === wanted);
  const [match, another] = exact ? [exact] : choices.filter(({ value, name = value }) => isLike(value) || isLike(name));
  if (match && !another) return { option, value: match.value };
  const listed = choices.map(({ value, name = value }) => (name === value ? String(value) : `${value} (${name})`));
  const fault = match ? `has several values named "${wanted}"` : `has no value "${wanted}"`;
  throw new Error(`its option "${key}" ${fault}. It offers ${listed.length > 0 ? listed.join(', ') : 'none'}`);
}

/** Sets a profile's options in a session that has just been opened. */
export async function applyOptions(
  context: Pick<BridgeContext, 'state' | 'emit'>,
  session: OpenSession,
  { options = {}, namesModel }: AcpProfile,
): Promise<void> {
  if (Object.keys(options).length === 0) return;
  const told = optionsIn(session.opened);
  // An agent need not list its options again when it reopens a session.
  const known = told.length === 0 && session.resumed ? listOf(offeredOption).parse(context.state.acpOptions) : told;
  const offered = await setOptions(session, known, options);
  context.emit({ type: 'state', state: { acpOptions: offered.map((each) => ({ ...each, current: undefined })) } });
  const name = offered.find(({ category }) => category === 'model')?.current;
  if (namesModel && typeof name === 'string') context.emit({ type: 'model', name });
}

/** Makes the choices, and resolves with the options as they are then. */
export async function setOptions(
  session: Pick<OpenSession, 'request'>,
  offered: OfferedOption[],
  wanted: Record<string, Value>,
): Promise<OfferedOption[]> {
  // The model goes first, since it decides what else there is to choose.
  const isModel = (key: string): number => Number(find(offered, key)?.category === 'model');
  const entries = Object.entries(wanted).sort(([a], [b]) => isModel(b) - isModel(a));
  let options = offered;
  for (const [key, each] of entries) {
    const { option, value } = choose(options, key, each);
    if (option.current === value) continue;
    const reply = await session.request(option.method, paramsFor(option, value)).catch((error: unknown) => {
      if (!(error instanceof RemoteError)) throw error;
      throw new Error(`it refused "${value}" for its option "${key}": ${causeOf(error)}`, { cause: error });
    });
    const told = optionsIn(z.looseObject({}).catch({}).parse(reply));
    const kept = options.filter(({ id, method }) => told.length === 0 || (method !== option.method && !find(told, id)));
    options = [...told, ...kept.map((other) => (other === option ? { ...option, current: value } : other))];
  }
  return options;
}

function find(options: OfferedOption[], key: string): OfferedOption | undefined {
  return options.find(({ id }) => id === key) ?? options.find(({ category }) => category === key);
}

function paramsFor({ id, method }: OfferedOption, value: Value): JsonObject {
  if (method === 'session/set_mode') return { modeId: value };
  if (method === 'session/set_model') return { modelId: value };
  return { configId: id, value, ...(typeof value === 'boolean' && { type: 'boolean' }) };
}

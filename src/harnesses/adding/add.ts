import { basename } from 'node:path';
import type { AddedHarness, AddedProgram, Download } from '../../protocol/adding.js';
import { NexusError } from '../../protocol/errors.js';
import { HARNESS_ID } from '../../protocol/manifest.js';
import { didYouMean } from '../../text/suggest.js';
import type { Harness } from '../harness.js';
import { BUILT_IN } from '../registry.js';
import { ACP_REGISTRY, readRegistry } from './acp-registry.js';
import { discard, fetchDownload } from './downloads.js';
import type { Installing } from './installers.js';
import { locate, type Whereabouts } from './locate.js';
import { presentManifest, saveManifest, type Present } from './manifest-file.js';
import { findOnPath } from './on-path.js';
import { FROM_REGISTRY, registryRecipe, shippedRecipes, type Recipe } from './recipes.js';
import { readStamp, stamped } from './stamp.js';

interface Request extends Installing, Omit<Whereabouts, 'inUse'> {
  registry?: string;
  download?: boolean;
  unverified?: boolean;
  force?: boolean;
}

export async function addHarness(text: string, request: Request): Promise<AddedHarness> {
  const id = text.toLowerCase();
  if (!HARNESS_ID.test(id))
    throw new NexusError('bad_usage', `${JSON.stringify(text)} is no id. "nexus harness list --available" shows them.`);
  const builtIn = BUILT_IN.find((harness) => harness.id === id || harness.registryIds?.includes(id));
  if (builtIn) return describeBuiltIn(builtIn, request);
  const recipe = await findRecipe(id, request);
  const fetched: string[] = [];
  try {
    for (const download of toFetch(recipe, request))
      fetched.push((await fetchDownload(request.home, recipe.id, download, request)).directory);
    return settle(recipe, request);
  } catch (error) {
    fetched.forEach(discard);
    throw error;
  }
}

async function findRecipe(id: string, { registry = ACP_REGISTRY, signal }: Request): Promise<Recipe> {
  const shipped = shippedRecipes();
  const tested = shipped.find((recipe) => recipe.id === id || recipe.registryIds.includes(id));
  if (tested) return tested;
  const ours = [...BUILT_IN, ...shipped].map((known) => known.id);
  const { entries } = await readRegistry(registry, signal).catch((error: unknown) => {
    throw error instanceof NexusError ? new NexusError(error.code, error.message + didYouMean(id, ours)) : error;
  });
  const entry = entries.find((each) => each.id === id);
  if (entry?.offer) return registryRecipe(entry, entry.offer, shipped);
  if (entry)
    throw new NexusError(
      'not_possible',
      `Nexus refuses the registry's entry for ${id}: ${entry.fault}. If you trust the agent, write its manifest by hand.`,
    );
  const hint = didYouMean(id, [...ours, ...entries.map((each) => each.id)]);
  throw new NexusError(
    'no_such_harness',
    `Neither Nexus nor the registry has a harness "${id}".${hint} "nexus harness list --available" shows them all.`,
  );
}

/** What is to be fetched now. Whatever would refuse the result does so before the first byte. */
function toFetch(recipe: Recipe, request: Request): Download[] {
  if (!request.download) return [];
  const present = presentManifest(request.home, recipe.id);
  const downloads = downloadsFor(recipe, locate(recipe, { ...request, inUse: present?.text }).programs);
  if (downloads.length > 0 && present) checkReplaceable(present, recipe, request, true);
  const unchecked = downloads.filter((each) => each.kind === 'archive').find(({ sha256 }) => !sha256);
  if (unchecked && !request.unverified)
    throw new NexusError(
      'not_possible',
      `The registry gives no sha256 for ${unchecked.url}, so Nexus cannot check it. To take it as it comes, add --unverified.`,
    );
  return downloads;
}

/** Writes the manifest for the programs that there are now. It waits for nothing, so what it has seen still holds. */
function settle(recipe: Recipe, request: Request): AddedHarness {
  const { id, name, source, tested, version, headed, headless, args, env } = recipe;
  const present = presentManifest(request.home, id);
  const { programs, warnings } = locate(recipe, { ...request, inUse: present?.text });
  const downloads = downloadsFor(recipe, programs);
  const facts = { id, name, source, tested, version, headed, headless, programs, args, env, downloads, warnings };
  const isWhole = programs.every(({ path }) => path);
  // The name of an entry's program is a guess, and a manifest would run whatever came to have it.
  if (source === 'registry' && !isWhole) return { ...facts, outcome: 'needs_program', file: null, backup: null };

  const body = recipe.write(chosenPrograms(programs));
  const text = stamped(body, recipe.origin);
  if (present && [text, body].includes(present.text))
    return { ...facts, outcome: 'unchanged', file: present.file, backup: null };
  if (present) checkReplaceable(present, recipe, request, isWhole);
  return { ...facts, outcome: present ? 'replaced' : 'added', ...saveManifest(request.home, id, text, present) };
}

/** One on PATH goes in by its name, which still holds after it has moved to another Node or prefix. */
function chosenPrograms(programs: AddedProgram[]): Map<string, string> {
  const chosen = new Map<string, string>();
  for (const { name, path, from } of programs) {
    const program = path && from === 'path' ? basename(path) : path;
    if (program && program !== name) chosen.set(name, program);
  }
  return chosen;
}

/** Without `force`, only a file of our own that nobody has edited gives way, and only to a choice of its program. */
function checkReplaceable({ file, text }: Present, recipe: Recipe, request: Request, isWhole: boolean): void {
  const stamp = readStamp(text);
  const isOurs = stamp ? !stamp.edited : text === recipe.write(new Map());
  const isSameKind = (stamp?.origin === FROM_REGISTRY) === (recipe.origin === FROM_REGISTRY);
  const choosesProgram = request.download || request.program !== undefined;
  if (request.force || (isOurs && isSameKind && isWhole && choosesProgram)) return;
  const how = isOurs ? 'differs from what would be written now' : 'is your own, or has your changes';
  throw new NexusError(
    'name_taken',
    `${file} is there already, and ${how}. With --force it is replaced, and kept as a backup.`,
  );
}

function downloadsFor({ downloads }: Recipe, programs: AddedProgram[]): Download[] {
  return downloads.filter((each) => programs.some(({ name, path }) => !path && each.programs.includes(name)));
}

function describeBuiltIn({ id, program, testedVersion, headed, headless }: Harness, { env }: Request): AddedHarness {
  const path = findOnPath(program, env) ?? null;
  return {
    id,
    name: id,
    source: 'builtin',
    outcome: 'builtin',
    tested: true,
    version: testedVersion ?? null,
    headed: Boolean(headed),
    headless: Boolean(headless),
    file: null,
    backup: null,
    programs: [{ name: program, path, from: path ? 'path' : null }],
    args: [],
    env: {},
    downloads: [],
    warnings: [],
  };
}

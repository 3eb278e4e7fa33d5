import { paths } from '../../install/home.js';
import type { AvailableHarness, AvailableHarnesses } from '../../protocol/adding.js';
import { NexusError } from '../../protocol/errors.js';
import { listManifestFiles } from '../../store/manifests.js';
import type { Environment } from '../../system/programs.js';
import { BUILT_IN } from '../registry.js';
import { ACP_REGISTRY, readRegistry, type Registry } from './acp-registry.js';
import { seekProgram } from './on-path.js';
import { agentPrograms, shippedRecipes } from './recipes.js';

interface Request {
  home: string;
  env: Environment;
  registry?: string;
  signal?: AbortSignal;
}

/** The tested ones, then the registry's entries for all other agents. */
export async function availableHarnesses(request: Request): Promise<AvailableHarnesses> {
  const { home, env, registry: location = ACP_REGISTRY, signal } = request;
  const { entries, skipped, error } = await tryRegistry(location, signal);
  const added = listManifestFiles(paths.manifests(home)).map(({ id }) => id);
  const shipped = shippedRecipes();
  const ours = [...BUILT_IN, ...shipped].flatMap(({ id, registryIds = [] }) => [id, ...registryIds]);
  const first = shipped.map((recipe): AvailableHarness => {
    const { id, name, source, tested, version, headed, headless } = recipe;
    const program = recipe.programs.map((each) => recipe.seek(each, env).path).find(Boolean) ?? null;
    const facts = { id, name, description: '', source, tested, version, headed, headless };
    return { ...facts, program, added: added.includes(id), error: null };
  });
  const agents = agentPrograms(shipped);
  const rest = entries
    .filter(({ id }) => !ours.includes(id))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ offer, fault, ...entry }): AvailableHarness => {
      const program = (offer && seekProgram(offer, env, agents).path) ?? null;
      const facts = { source: 'registry', tested: false, headed: false, headless: true } as const;
      return { ...entry, ...facts, program, added: added.includes(entry.id), error: fault ?? null };
    });
  return { harnesses: [...first, ...rest], registry: { location, error, skipped } };
}

async function tryRegistry(location: string, signal?: AbortSignal): Promise<Registry & { error: string | null }> {
  try {
    return { ...(await readRegistry(location, signal)), error: null };
  } catch (error) {
    if (error instanceof NexusError) return { entries: [], skipped: 0, error: error.message };
    throw error;
  }
}

// One entry of the registry. It is a stranger's text, so each field is held to the little that it needs to be.
import { basename, normalize } from 'node:path/posix';
import * as z from 'zod';
import type { Download } from '../../protocol/adding.js';
import { PACKAGE_NAMES, PACKAGE_VERSION, splitPackage } from '../../protocol/packages.js';
import { oneLine } from '../../text/strings.js';
import { faultOfUrl } from './fetching.js';
import { isGeneralProgram, isReservedVariable } from './reserved.js';

/** How an entry runs on this machine. */
export interface Offer {
  /** What its program may be called, the likeliest first. */
  names: string[];
  args: string[];
  env: Record<string, string>;
  /** Missing if it is built only for other platforms. */
  download?: Download;
}

export interface Entry {
  id: string;
  name: string;
  description: string;
  version: string | null;
  offer?: Offer;
  /** Why it has no offer. */
  fault?: string;
}

const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u;
const PLATFORM_SUFFIX = /[-_.](linux|darwin|macos|x86_64|x64|amd64|aarch64|arm64)([-_.].*)?$/;

const word = z
  .string()
  .max(1000)
  .refine((text) => !UNSEEN.test(text), 'it holds a control character');
// A manifest's reader would put the user's home there. Braces are filled in only in tables that an entry cannot write.
const argument = word.refine((text) => !text.startsWith('~/'), 'it names a path in your home directory');
const variables = z.record(z.string(), word).check(({ value, issues }) => {
  const refuse = (message: string): void => void issues.push({ code: 'custom', input: value, message });
  if (Object.keys(value).length > 50) refuse('it has over 50 variables');
  for (const name of Object.keys(value)) {
    if (!/^[a-z]\w{0,99}$/i.test(name)) refuse(`${JSON.stringify(name)} is no name of a variable`);
    else if (isReservedVariable(name)) refuse(`an entry may not set ${name}`);
  }
});
const running = { args: z.array(argument).max(50).nullish(), env: variables.nullish() };
const packaged = z.object({ package: word, ...running });
const binary = z.object({
  archive: word.check(({ value, issues }) => {
    const message = faultOfUrl(value);
    if (message) issues.push({ code: 'custom', input: value, message });
  }),
  sha256: z
    .string()
    .regex(/^[0-9a-f]{64}$/i, 'it is not 64 hexadecimal digits')
    .nullish(),
  cmd: word
    .refine(isPathInside, 'it is not the plain path of a file in the archive')
    .refine((cmd) => !isGeneralProgram(basename(cmd)), 'it is a shell, or another program that runs anything'),
  ...running,
});
const outline = z.object({
  version: z.string().regex(PACKAGE_VERSION, 'it is no version number'),
  distribution: z.object({
    binary: z.record(z.string(), z.unknown()).nullish(),
    npx: z.unknown().optional(),
    uvx: z.unknown().optional(),
  }),
});

class Refusal extends Error {}

/** As the registry names it. */
export function thisPlatform(): string {
  return `${process.platform}-${{ arm64: 'aarch64', x64: 'x86_64' }[process.arch as string] ?? process.arch}`;
}

export function readEntry(agent: { id: string } & Record<string, unknown>, platform = thisPlatform()): Entry {
  const { id } = agent;
  const version = outline.shape.version.safeParse(agent.version).data ?? null;
  const entry = { id, name: label(agent.name, 60) || id, description: label(agent.description, 300), version };
  try {
    if (id === 'other') throw new Refusal('Nexus keeps that id for itself');
    return { ...entry, offer: offerOf(id, parse(outline, agent, []), platform) };
  } catch (error) {
    if (error instanceof Refusal) return { ...entry, fault: label(error.message, 300) };
    throw error;
  }
}

function offerOf(id: string, { version, distribution }: z.infer<typeof outline>, platform: string): Offer {
  const builds = distribution.binary ?? {};
  const own = builds[platform] ? binaryOffer(builds[platform], platform) : undefined;
  // A package manager checks what it fetches, so it comes before an archive that nothing vouches for.
  if (own?.download.sha256) return own;
  if (distribution.npx) return packageOffer(id, version, 'npm', parse(packaged, distribution.npx, ['npx']));
  if (distribution.uvx) return packageOffer(id, version, 'pypi', parse(packaged, distribution.uvx, ['uvx']));
  if (own) return own;
  // The user may have built it, and it takes the same arguments everywhere.
  const other = Object.keys(builds).find((name) => /^(linux|darwin)-/.test(name));
  if (other) return { ...binaryOffer(builds[other], other), download: undefined };
  throw new Refusal(`it has no npx or uvx package, and no binary for ${platform}`);
}

function binaryOffer(target: unknown, platform: string): Offer & { download: Download & { kind: 'archive' } } {
  const { archive, sha256, cmd, args, env } = parse(binary, target, ['binary', platform]);
  const name = basename(cmd).replace(PLATFORM_SUFFIX, '') || basename(cmd);
  return {
    names: [...new Set([name, basename(cmd)])].filter((each) => !isGeneralProgram(each)),
    args: args ?? [],
    env: env ?? {},
    download: {
      kind: 'archive',
      url: new URL(archive).href,
      sha256: sha256?.toLowerCase() ?? null,
      path: normalize(cmd),
      programs: [name],
    },
  };
}

function packageOffer(id: string, entryVersion: string, kind: 'npm' | 'pypi', given: z.infer<typeof packaged>): Offer {
  const { name, version: asked = 'latest' } = splitPackage(given.package);
  const version = asked === 'latest' ? entryVersion : asked;
  if (!PACKAGE_NAMES[kind].test(name) || !PACKAGE_VERSION.test(version))
    throw new Refusal(`package: ${JSON.stringify(given.package)} is not the name of a package with one version`);
  const bare = basename(name).replace(/\[.*/, '');
  if (isGeneralProgram(bare)) throw new Refusal(`package: ${bare} is a shell, or another program that runs anything`);
  // "@maker/cli" says nothing of its program. An adapter's "-acp" stays, since without it that is the agent itself.
  const guesses = /^(cli|agent|acp|code)$/.test(bare) ? [id] : [bare, bare.replace(/-(cli|code)$/, ''), id];
  const names = [...new Set(guesses)].filter((each) => !isGeneralProgram(each));
  const download = { kind, package: name, version, programs: [names[0] ?? bare] };
  return { names, args: given.args ?? [], env: given.env ?? {}, download };
}

function parse<T>(schema: z.ZodType<T>, value: unknown, at: string[]): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path = [], message = '' } = {}] = error.issues;
  throw new Refusal(`${[...at, ...path].join('.')}: ${message}`);
}

function isPathInside(cmd: string): boolean {
  const parts = cmd.replace(/^\.\//, '').split('/');
  return parts.every((part) => /^(?!\.+$)[\w.@][\w.+@-]*$/.test(part));
}

/** Text that is only shown: one short line, of nothing but what can be seen. */
function label(text: unknown, length: number): string {
  if (typeof text !== 'string') return '';
  const seen = [...oneLine(text.slice(0, 4 * length))].filter((character) => !UNSEEN.test(character));
  return seen.length > length ? `${seen.slice(0, length - 1).join('')}…` : seen.join('');
}

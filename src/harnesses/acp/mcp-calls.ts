// ACP does not say which MCP tool a call is of, so each agent does it in a way of its own.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { ALL_MCP_TOOLS, MCP_ARGUMENTS } from '../../protocol/choices.js';
import { listOf, text } from '../shared/lenient.js';
import { contentOf, fieldsOf } from './tool-content.js';

const OUR_SERVER = 'nexus';
/** Only spellings that can be split in one way. `nexus_read_log` may as well be the tool `log` of `nexus_read`. */
const SPELLINGS = [/^mcp__([\w.-]+?)__([\w.-]+)$/, /^mcp[_.]([\w-]+)\.([\w-]+)$/, /^(nexus)[-/](\w+)$/];
const OWN_WORK = new Set<unknown>(['execute', 'edit', 'delete', 'move', 'switch_mode']);
const LOOKUPS = new Set<unknown>(['read', 'search', 'fetch']);

const pair = z.object({ server_name: z.string(), tool_name: z.string() });

interface McpTool {
  server: string;
  tool: string;
}

/** `announced` is the title of the `tool_call`, since later ones often describe the arguments. */
export function mcpToolOf(raw: JsonObject, announced: string | undefined): McpTool | undefined {
  if (OWN_WORK.has(raw.kind)) return undefined;
  const names = namesOf(raw);
  if (names.length > 0) return listOf(pair).parse(metaOf(raw)).map(asTool)[0] ?? spelt(names[0]);
  return announced === undefined || mayBeModels(announced, raw) ? undefined : spelt(announced);
}

/** Whether the agent itself says that this is a call of one of our tools. Nothing that the model wrote counts. */
export function isOurTool(raw: JsonObject, announced: string | undefined): boolean {
  const { server, tool } = mcpToolOf(raw, announced) ?? {};
  if (server !== OUR_SERVER || !ALL_MCP_TOOLS.some((ours) => ours === tool)) return false;
  if (contentOf(raw).edits.length > 0 || 'command' in fieldsOf(raw.rawInput)) return false;
  if (metaOf(raw).some(({ serverId = server, provenance }) => serverId !== server || provenance === 'builtin'))
    return false;
  if (namesOf(raw).length > 0) return true;
  // Such a title may be a path or an address.
  if (LOOKUPS.has(raw.kind) && announced?.includes('/')) return false;
  // A title proves nothing where the arguments do not show, or are those of some other tool.
  const { data: input } = jsonObject.safeParse(raw.rawInput);
  return input !== undefined && Object.keys(input).every((key) => MCP_ARGUMENTS.has(key));
}

/** What the agent calls the tool, where it says so apart from the title. */
function namesOf(raw: JsonObject): string[] {
  const names = [raw.name, ...metaOf(raw).map(({ toolName, tool_name }) => toolName ?? tool_name)];
  return names.flatMap((name) => text.parse(name) ?? []);
}

/** Agents make titles from arguments, so a title is the agent's own only if they do not hold it. */
function mayBeModels(title: string, { rawInput, locations }: JsonObject): boolean {
  if (listOf(z.unknown()).parse(locations).length > 0) return true;
  const { message, ...others } = fieldsOf(rawInput);
  // A message may well speak of our tools.
  const opening = JSON.stringify(message ?? '').replace(/^"(\s|\\[nrt])*/, '');
  return opening.startsWith(title) || JSON.stringify(others).includes(title);
}

/** `_meta`, and the objects in it: agents nest theirs under their own name. */
function metaOf({ _meta }: JsonObject): JsonObject[] {
  const inside = (outer: JsonObject): JsonObject[] => Object.values(outer).map(fieldsOf);
  const named = inside(fieldsOf(_meta));
  return [fieldsOf(_meta), ...named, ...named.map(({ mcp }) => fieldsOf(mcp))];
}

function spelt(name = ''): McpTool | undefined {
  const [, server, tool] = SPELLINGS.map((spelling) => spelling.exec(name)).find(Boolean) ?? [];
  return server && tool ? { server, tool } : undefined;
}

function asTool({ server_name, tool_name }: z.infer<typeof pair>): McpTool {
  return { server: server_name, tool: tool_name };
}

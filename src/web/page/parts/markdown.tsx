// Markdown as elements of our own making. No text is ever read as HTML.
import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChildren, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { visible } from '../../../text/strings.js';
import { Code, Plain } from './bits.js';

const TAGS = new Set('p ul ol li blockquote strong em s thead tbody tr th td'.split(' '));
/** Deeper marks are dropped and their text kept, since thousands of levels would overflow the stack. */
const DEEPEST = 24;
/** The definition of a reference would not be shown at all. */
const parser = new MarkdownIt({ breaks: true }).disable('reference');
/** More levels leave a phone no room for the words, and more cells or tokens stall it. */
const MOST = { levels: 16, cells: 20_000, tokens: 20_000 };

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const tokens = parse(text);
    return tokens ? <div class="prose">{nest(tokens)}</div> : <Plain text={text} />;
  }, [text]);
}

/** Gives nothing for a text that is better shown as written. */
function parse(text: string): Token[] | undefined {
  // Short rows are filled up, so a small text can make a vast table.
  const lines = text.split(/[\r\n]/);
  const rules = lines.filter((line) => /^[\s>|:-]+$/.test(line));
  const columns = rules.reduce((most, rule) => Math.max(most, rule.split(/-+/).length - 1), 0);
  if (columns * lines.length > MOST.cells) return undefined;
  const tokens = parser.parse(text, {});
  if (tokens.length > MOST.tokens || tokens.some(({ level }) => level > MOST.levels)) return undefined;
  // A row's surplus cells are dropped. A list's numbers are its `info`.
  const kept = tokens.map(({ content, info }) => content + info).join('');
  return lettersIn(kept) < lettersIn(text) ? undefined : tokens;
}

function lettersIn(text: string): number {
  return text.replace(/[^\p{L}\p{N}]+/gu, '').length;
}

function titleOf(token: Token): string {
  const title = token.attrGet('title');
  return title ? ` “${visible(String(title))}”` : '';
}

function nest(tokens: Token[]): ComponentChildren[] {
  const open: { token: Token; before: ComponentChildren[] }[] = [];
  let children: ComponentChildren[] = [];
  let tooDeep = 0;
  for (const token of tokens) {
    if (token.nesting === 0) children.push(leaf(token));
    else if (tooDeep > 0 || (token.nesting === 1 && open.length === DEEPEST)) tooDeep += token.nesting;
    else if (token.nesting === 1) {
      open.push({ token, before: children });
      children = [];
    } else {
      const { token: opener = token, before = [] } = open.pop() ?? {};
      before.push(branch(opener, children));
      children = before;
    }
  }
  return children;
}

function leaf(token: Token): ComponentChildren {
  const text = visible(token.content);
  switch (token.type) {
    case 'inline':
      return nest(token.children ?? []);
    case 'fence':
    case 'code_block':
      // Only the name of a language is left out.
      return (
        <Code text={/^[\w+#-]{0,16}$/.test(token.info.trim()) ? token.content : `${token.info}\n${token.content}`} />
      );
    case 'code_inline':
      return <code>{text}</code>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      return `[image${text && `: ${text}`}] (${String(token.attrGet('src')).slice(0, 200)})${titleOf(token)}`;
    default:
      return text;
  }
}

function branch(token: Token, children: ComponentChildren[]): ComponentChildren {
  const { tag, hidden } = token;
  if (tag === 'a') return [linkTo(String(token.attrGet('href')), children), titleOf(token)];
  // An agent's headings are no part of the page's own outline.
  if (/^h\d$/.test(tag)) return <p class={`title ${tag}`}>{children}</p>;
  if (tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  if (tag === 'table')
    return (
      <div class="table" tabIndex={0}>
        <table>{children}</table>
      </div>
    );
  return TAGS.has(tag) && !hidden ? h(tag, null, children) : children;
}

/** Only the web's own kinds open, in a tab of their own. A label can lie, so the host is shown too. */
function linkTo(address: string, label: ComponentChildren[]): ComponentChildren {
  const url = /^https?:\/\//i.test(address) ? parsed(address) : undefined;
  if (!url || url.origin === location.origin) return [label, <span class="soft"> ({address})</span>];
  return [
    <a href={url.href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>,
    (label.length > 1 || label[0] !== url.href) && <span class="soft"> ({url.host})</span>,
  ];
}

function parsed(address: string): URL | undefined {
  try {
    return new URL(address);
  } catch {
    return undefined;
  }
}

import { Box, Text, useInput, type Key } from 'ink';
import { memo, type ReactNode } from 'react';
import { EDGE, type Frame } from './frame.js';

interface Props {
  frame: Frame;
  onInput: (input: string, key: Key) => void;
}

const Line = memo(({ text }: { text: string }) => <Text wrap="truncate">{text || ' '}</Text>);

export function View({ frame: { size, bands }, onInput }: Props): ReactNode {
  useInput(onInput);
  return (
    <Box flexDirection="column" width={size.width} paddingX={EDGE}>
      {bands.map((panels, band) => (
        <Box key={band} columnGap={1}>
          {panels.map(({ width, lines }, panel) => (
            <Box key={panel} flexDirection="column" width={width} flexShrink={0}>
              {lines.map((text, line) => (
                <Line key={line} text={text} />
              ))}
            </Box>
          ))}
        </Box>
      ))}
    </Box>
  );
}

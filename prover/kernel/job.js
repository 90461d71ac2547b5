// Runs calls into the kernel. The build embeds this file's text as the threads' program, so it imports nothing.

/**
 * A call of the export `name`, which takes pointers to its output and its inputs, and then `numbers`.
 * @typedef {{ name: string, outputBytes: number, inputs: Uint8Array[], numbers: number[] }} Job
 * @typedef {{ output?: Uint8Array, error?: unknown }} Reply
 * @typedef {{ memory: WebAssembly.Memory, reset(): void, allocate(size: number): number }} Heap
 */

/**
 * @param {WebAssembly.Instance} instance
 * @param {Job} job
 * @returns {Uint8Array}
 */
export function runJob({ exports }, { name, outputBytes, inputs, numbers }) {
  const { memory, reset, allocate } = /** @type {Heap} */ (exports);
  reset();
  const output = allocate(outputBytes) >>> 0;
  const pointers = inputs.map((input) => {
    const pointer = allocate(input.length) >>> 0;
    new Uint8Array(memory.buffer).set(input, pointer);
    return pointer;
  });
  /** @type {(...values: number[]) => void} */ (exports[name])(output, ...pointers, ...numbers);
  return new Uint8Array(memory.buffer).slice(output, output + outputBytes);
}

/**
 * Frees the whole buffers under some bytes, where the engine can. A prover makes too little other garbage to be collected often.
 * @param {Uint8Array[]} arrays
 */
export function release(...arrays) {
  for (const { buffer } of arrays)
    if (buffer.byteLength > 0) /** @type {{ transfer?(length: number): void }} */ (buffer).transfer?.(0);
}

/**
 * Makes a thread answer each message in order, with a `Reply`. The first is the kernel's module, and the rest are jobs.
 * @param {MessagePort} port
 */
export function serve(port) {
  /** @type {WebAssembly.Instance} */
  let instance;
  port.onmessage = ({ data }) => {
    try {
      if (instance) {
        port.postMessage({ output: runJob(instance, data) });
        release(...data.inputs);
      } else {
        instance = new WebAssembly.Instance(data);
        port.postMessage({});
      }
    } catch (error) {
      port.postMessage({ error });
    }
  };
}

import { AwsClient } from "aws4fetch";
import { ServiceError } from "../errors.js";

export interface S3Settings {
  /** Objects are stored directly under this URL, which names the bucket in its host or in its path. */
  url: string;
  region: string;
  accessKey: string;
  secretKey: string;
}

/** A request may take this long, and a second more for each MiB. */
const patienceMs = 10_000;

/** The three things that the blob store asks of S3. Only the configured URL is ever contacted. */
export class Bucket {
  readonly #url: string;
  readonly #client: AwsClient;

  constructor({ url, region, accessKey, secretKey }: S3Settings) {
    this.#url = url.replace(/\/*$/, "/");
    this.#client = new AwsClient({
      service: "s3",
      region,
      accessKeyId: accessKey,
      secretAccessKey: secretKey,
      retries: 2,
    });
  }

  /** The hash is signed, so the server refuses bytes that were damaged on the way. */
  async write(name: string, bytes: Uint8Array, sha256: string): Promise<void> {
    const headers = { "x-amz-content-sha256": sha256 };
    await this.#send(name, bytes.length, { method: "PUT", headers, body: bytes as Uint8Array<ArrayBuffer> });
  }

  read(name: string, size: number): Promise<Buffer | undefined> {
    return this.#send(name, size, { method: "GET" });
  }

  async delete(name: string): Promise<void> {
    await this.#send(name, 0, { method: "DELETE" });
  }

  /** The body of the answer, or undefined if there is no such object. */
  async #send(name: string, size: number, init: RequestInit): Promise<Buffer | undefined> {
    const signal = AbortSignal.timeout(patienceMs + Math.ceil(size / 1024));
    try {
      const response = await this.#client.fetch(this.#url + name, { ...init, signal, redirect: "manual" });
      const body = Buffer.from(await response.arrayBuffer());
      if (response.ok) return body;
      // The rest of an error's body may quote the access key. A 404 without this code is about the bucket or the URL.
      const code = /<Code>(\w+)<\/Code>/.exec(body.toString())?.[1];
      if (code === "NoSuchKey" && init.method !== "PUT") return undefined;
      throw new Error(`S3 answered a ${init.method} with ${response.status} ${code ?? response.statusText}`);
    } catch (cause) {
      const detail = "The S3 store cannot be used (SHADEROPT_S3_URL). The service's log has the cause.";
      throw new ServiceError({ code: "unavailable", detail }, { cause });
    }
  }
}

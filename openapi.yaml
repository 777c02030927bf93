openapi: 3.1.0
info:
  title: shaderopt
  version: 0.1.0
  description: Optimizes compiled shaders, and reports each rewrite.
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, if the service has keys
    basic:
      type: http
      scheme: basic
      description: Any user name, with an API key as the password
  schemas:
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          enum:
            - invalid-option
            - bad-request
            - unauthorized
            - forbidden
            - not-found
            - job-unfinished
            - job-cancelled
            - result-lost
            - limit-exceeded
            - not-a-module
            - malformed-module
            - queue-full
            - rate-limited
            - optimizer-failed
            - internal
            - store-full
            - unavailable
            - busy
            - wait-exceeded
          description: Stable, for programs
        detail:
          type: string
          description: What went wrong and what to do, for people
        byteOffset:
          description: Where in the module the fault lies
          type: integer
        line:
          description: Where in assembly text the fault lies
          type: integer
        column:
          type: integer
        instruction:
          description: The instruction at fault
          type: string
        pass:
          description: The pass that failed
          type: string
        job:
          description: The URL of the job, which carries on
          type: string
      required:
        - title
        - status
        - code
        - detail
      additionalProperties: false
      description: RFC 9457 problem details
    Job:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          type: string
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
        kind:
          type: string
          enum:
            - optimize
            - analyze
        input:
          type: string
          description: The SHA-256 of the module
        name:
          type: string
        labels:
          type: object
          propertyNames:
            type: string
          additionalProperties:
            type: string
        batch:
          description: The batch that it is an item of
          type: string
          format: uuid
        createdAt:
          type: string
          format: date-time
        startedAt:
          type: string
          format: date-time
        finishedAt:
          type: string
          format: date-time
        cached:
          description: Whether the result came from the cache, once the job has succeeded
          type: boolean
        summary:
          description: Once the job has succeeded
          type: object
          properties:
            format:
              type: string
              enum:
                - spirv
                - dxil
            input:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
            output:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
              description: For an analysis, what optimizing would give
            rewrites:
              type: integer
            unchanged:
              description: Why the module was returned as it came, if it could not be
                optimized
              type: string
          required:
            - format
            - input
            - output
            - rewrites
          additionalProperties: false
        error:
          $ref: "#/components/schemas/Problem"
      required:
        - id
        - state
        - kind
        - input
        - labels
        - createdAt
      additionalProperties: false
    Batch:
      type: object
      properties:
        id:
          type: string
          format: uuid
        kind:
          type: string
          enum:
            - optimize
            - analyze
        name:
          type: string
        labels:
          type: object
          propertyNames:
            type: string
          additionalProperties:
            type: string
        createdAt:
          type: string
          format: date-time
        finishedAt:
          type: string
          format: date-time
        state:
          type: string
          enum:
            - running
            - finished
            - cancelled
          description: "`cancelled`: it has ended, with items cancelled"
        counts:
          type: object
          properties:
            total:
              type: integer
              minimum: 0
            queued:
              type: integer
              minimum: 0
            running:
              type: integer
              minimum: 0
            succeeded:
              type: integer
              minimum: 0
            failed:
              type: integer
              minimum: 0
            cancelled:
              type: integer
              minimum: 0
          required:
            - total
            - queued
            - running
            - succeeded
            - failed
            - cancelled
          additionalProperties: false
        totals:
          type: object
          properties:
            cached:
              type: integer
              minimum: 0
            rewrites:
              type: integer
              minimum: 0
            input:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
            output:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
          required:
            - cached
            - rewrites
            - input
            - output
          additionalProperties: false
          description: Over the items that have succeeded
      required:
        - id
        - kind
        - labels
        - createdAt
        - state
        - counts
        - totals
      additionalProperties: false
    BatchItem:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          type: string
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
        cached:
          description: Whether the result came from the cache, once the job has succeeded
          type: boolean
        summary:
          description: Once the job has succeeded
          type: object
          properties:
            format:
              type: string
              enum:
                - spirv
                - dxil
            input:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
            output:
              type: object
              properties:
                bytes:
                  type: integer
                instructions:
                  type: integer
              required:
                - bytes
                - instructions
              additionalProperties: false
              description: For an analysis, what optimizing would give
            rewrites:
              type: integer
            unchanged:
              description: Why the module was returned as it came, if it could not be
                optimized
              type: string
          required:
            - format
            - input
            - output
            - rewrites
          additionalProperties: false
        error:
          $ref: "#/components/schemas/Problem"
        name:
          type: string
      required:
        - id
        - state
        - name
      additionalProperties: false
      description: A job, which every job URL takes
    Analysis:
      type: object
      properties:
        reflection:
          type: object
          properties:
            entryPoints:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                  stage:
                    type: string
                    description: Such as `vertex`, `fragment`, `compute`, `mesh` or
                      `ray-generation`, for both formats
                  workgroupSize:
                    description: x, y and z, with specialization constants at their defaults
                    type: array
                    items:
                      type: integer
                      minimum: 0
                  workgroupSizeSpecIds:
                    description: The constant that sets each, if any does
                    type: array
                    items:
                      anyOf:
                        - type: integer
                          minimum: 0
                        - type: "null"
                required:
                  - name
                  - stage
                additionalProperties: false
            bindings:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    description: Empty if the module gives none
                  type:
                    type: string
                    description: As text, such as `float32x4`, `uint8[16]` or `Light[]`
                  struct:
                    description: "If the type is a struct, or arrays of one or a pointer to one: its
                      index in `structs`"
                    type: integer
                    minimum: 0
                  array:
                    description: Dimensions, outermost first
                    type: array
                    items:
                      type: object
                      properties:
                        length:
                          description: Absent if it is not known before the shader runs
                          type: integer
                          minimum: 0
                        specId:
                          description: The specialization constant of which `length` is the default
                          type: integer
                          minimum: 0
                        stride:
                          type: integer
                          minimum: 0
                      additionalProperties: false
                  kind:
                    type: string
                    enum:
                      - uniform-buffer
                      - storage-buffer
                      - uniform-texel-buffer
                      - storage-texel-buffer
                      - sampled-image
                      - storage-image
                      - combined-image-sampler
                      - sampler
                      - input-attachment
                      - acceleration-structure
                      - other
                  set:
                    description: The descriptor set, or DXIL's register space
                    type: integer
                    minimum: 0
                  binding:
                    description: The binding, or DXIL's first register
                    type: integer
                    minimum: 0
                  register:
                    description: "DXIL: such as `t3` or `b0`"
                    type: string
                  count:
                    description: How many descriptors; absent for an unbounded array
                    type: integer
                    minimum: 0
                  access:
                    type: string
                    enum:
                      - read
                      - write
                      - read-write
                    description: As declared
                  size:
                    description: Of a block, in bytes. An array of no fixed length counts as empty.
                    type: integer
                    minimum: 0
                  stride:
                    description: "DXIL: of a structured buffer's elements"
                    type: integer
                    minimum: 0
                  format:
                    description: An image's declared texel format
                    type: string
                  inputAttachmentIndex:
                    type: integer
                    minimum: 0
                  used:
                    type: boolean
                    description: Code that an entry point can reach refers to it
                required:
                  - name
                  - type
                  - kind
                  - access
                  - used
                additionalProperties: false
            pushConstants:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    description: Empty if the module gives none
                  type:
                    type: string
                    description: As text, such as `float32x4`, `uint8[16]` or `Light[]`
                  struct:
                    description: "If the type is a struct, or arrays of one or a pointer to one: its
                      index in `structs`"
                    type: integer
                    minimum: 0
                  array:
                    description: Dimensions, outermost first
                    type: array
                    items:
                      type: object
                      properties:
                        length:
                          description: Absent if it is not known before the shader runs
                          type: integer
                          minimum: 0
                        specId:
                          description: The specialization constant of which `length` is the default
                          type: integer
                          minimum: 0
                        stride:
                          type: integer
                          minimum: 0
                      additionalProperties: false
                  size:
                    type: integer
                    minimum: 0
                  used:
                    type: boolean
                required:
                  - name
                  - type
                  - used
                additionalProperties: false
            inputs:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    description: Empty if the module gives none
                  type:
                    type: string
                    description: As text, such as `float32x4`, `uint8[16]` or `Light[]`
                  struct:
                    description: "If the type is a struct, or arrays of one or a pointer to one: its
                      index in `structs`"
                    type: integer
                    minimum: 0
                  array:
                    description: Dimensions, outermost first
                    type: array
                    items:
                      type: object
                      properties:
                        length:
                          description: Absent if it is not known before the shader runs
                          type: integer
                          minimum: 0
                        specId:
                          description: The specialization constant of which `length` is the default
                          type: integer
                          minimum: 0
                        stride:
                          type: integer
                          minimum: 0
                      additionalProperties: false
                  entryPoints:
                    type: array
                    items:
                      type: integer
                      minimum: 0
                    description: Indices in `entryPoints` of those that have it
                  location:
                    description: The location, or DXIL's first row
                    type: integer
                    minimum: 0
                  component:
                    description: The component, or DXIL's first column
                    type: integer
                    minimum: 0
                  builtIn:
                    description: The built-in, or DXIL's system value
                    type: string
                  semantic:
                    description: Such as `TEXCOORD1`
                    type: string
                  patch:
                    description: One for each patch or primitive, not for each vertex
                    type: boolean
                required:
                  - name
                  - type
                  - entryPoints
                additionalProperties: false
            outputs:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    description: Empty if the module gives none
                  type:
                    type: string
                    description: As text, such as `float32x4`, `uint8[16]` or `Light[]`
                  struct:
                    description: "If the type is a struct, or arrays of one or a pointer to one: its
                      index in `structs`"
                    type: integer
                    minimum: 0
                  array:
                    description: Dimensions, outermost first
                    type: array
                    items:
                      type: object
                      properties:
                        length:
                          description: Absent if it is not known before the shader runs
                          type: integer
                          minimum: 0
                        specId:
                          description: The specialization constant of which `length` is the default
                          type: integer
                          minimum: 0
                        stride:
                          type: integer
                          minimum: 0
                      additionalProperties: false
                  entryPoints:
                    type: array
                    items:
                      type: integer
                      minimum: 0
                    description: Indices in `entryPoints` of those that have it
                  location:
                    description: The location, or DXIL's first row
                    type: integer
                    minimum: 0
                  component:
                    description: The component, or DXIL's first column
                    type: integer
                    minimum: 0
                  builtIn:
                    description: The built-in, or DXIL's system value
                    type: string
                  semantic:
                    description: Such as `TEXCOORD1`
                    type: string
                  patch:
                    description: One for each patch or primitive, not for each vertex
                    type: boolean
                required:
                  - name
                  - type
                  - entryPoints
                additionalProperties: false
            specializationConstants:
              type: array
              items:
                type: object
                properties:
                  id:
                    type: integer
                    minimum: 0
                  name:
                    type: string
                  type:
                    type: string
                  default:
                    type: string
                    description: As the `spec` option takes it
                required:
                  - id
                  - name
                  - type
                  - default
                additionalProperties: false
            structs:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                  size:
                    type: integer
                    minimum: 0
                  members:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                          description: Empty if the module gives none
                        type:
                          type: string
                          description: As text, such as `float32x4`, `uint8[16]` or `Light[]`
                        struct:
                          description: "If the type is a struct, or arrays of one or a pointer to one: its
                            index in `structs`"
                          type: integer
                          minimum: 0
                        array:
                          description: Dimensions, outermost first
                          type: array
                          items:
                            type: object
                            properties:
                              length:
                                description: Absent if it is not known before the shader runs
                                type: integer
                                minimum: 0
                              specId:
                                description: The specialization constant of which `length` is the default
                                type: integer
                                minimum: 0
                              stride:
                                type: integer
                                minimum: 0
                            additionalProperties: false
                        offset:
                          description: In bytes from the start of its struct, which has a layout
                          type: integer
                          minimum: 0
                        size:
                          description: In bytes. An array of no fixed length counts as empty.
                          type: integer
                          minimum: 0
                        matrixStride:
                          type: integer
                          minimum: 0
                        rowMajor:
                          type: boolean
                        builtIn:
                          type: string
                        location:
                          type: integer
                          minimum: 0
                      required:
                        - name
                        - type
                      additionalProperties: false
                required:
                  - name
                  - members
                additionalProperties: false
              description: Each struct once, however often it is used. Through pointers they
                may form cycles.
          required:
            - entryPoints
            - bindings
            - pushConstants
            - inputs
            - outputs
            - specializationConstants
            - structs
          additionalProperties: false
        features:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
                description: A SPIR-V capability, extension or version, or a D3D feature flag or
                  shader model
              kind:
                type: string
                enum:
                  - version
                  - capability
                  - extension
                  - flag
              requires:
                type: array
                items:
                  type: string
                description: In Vulkan's or Direct3D 12's terms. Any one will do; empty if every
                  device has it, or the API has no name for it.
              providedBy:
                description: The Vulkan versions and extensions that define what it requires
                type: array
                items:
                  type: string
              used:
                description: False if it is declared and nothing needs it; absent if that is not
                  known
                type: boolean
              demands:
                type: integer
                minimum: 0
                description: How many declarations and instructions demand it
              demandedBy:
                type: array
                items:
                  type: object
                  properties:
                    function:
                      description: Absent for what concerns the whole module
                      type: string
                    location:
                      type: object
                      properties:
                        file:
                          type: string
                        line:
                          type: integer
                          minimum: 0
                      required:
                        - file
                        - line
                      additionalProperties: false
                    what:
                      type: string
                  required:
                    - what
                  additionalProperties: false
                description: The first few of them
            required:
              - name
              - kind
              - requires
              - demands
              - demandedBy
            additionalProperties: false
        metrics:
          description: Absent if the module's code could not be read
          type: object
          properties:
            functions:
              type: integer
              minimum: 0
              description: Those that an entry point can reach. The other figures cover these,
                each once.
            blocks:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
            mix:
              type: array
              items:
                type: object
                properties:
                  class:
                    type: string
                    enum:
                      - integer
                      - bitwise
                      - float
                      - transcendental
                      - comparison
                      - conversion
                      - composite
                      - address
                      - memory
                      - atomic
                      - image
                      - subgroup
                      - barrier
                      - call
                      - control
                      - other
                  width:
                    type: integer
                    minimum: 0
                    description: Bits in each lane; 1 for booleans, 0 where there is no number
                  count:
                    type: integer
                    minimum: 0
                required:
                  - class
                  - width
                  - count
                additionalProperties: false
            memory:
              type: array
              items:
                type: object
                properties:
                  space:
                    type: string
                    enum:
                      - buffer
                      - shared
                      - constant
                      - output
                      - private
                      - other
                  access:
                    type: string
                    enum:
                      - load
                      - store
                      - atomic
                  bytes:
                    type: integer
                    minimum: 0
                    description: The width of each access
                  count:
                    type: integer
                    minimum: 0
                required:
                  - space
                  - access
                  - bytes
                  - count
                additionalProperties: false
            loops:
              type: integer
              minimum: 0
            loopDepth:
              type: integer
              minimum: 0
              description: The deepest nest, through calls
            sharedMemoryBytes:
              type: integer
              minimum: 0
            peakLiveValues:
              type: integer
              minimum: 0
              description: The most values that are live at once in any function
            peakLiveWords:
              type: integer
              minimum: 0
              description: The same, in 32-bit words
            estimatedCost:
              type: number
              description: A static estimate without a unit, for comparing versions of a
                shader. Not a time.
          required:
            - functions
            - blocks
            - instructions
            - mix
            - memory
            - loops
            - loopDepth
            - sharedMemoryBytes
            - peakLiveValues
            - peakLiveWords
            - estimatedCost
          additionalProperties: false
        findings:
          type: array
          items:
            type: object
            properties:
              function:
                description: Absent for what concerns the whole module
                type: string
              location:
                type: object
                properties:
                  file:
                    type: string
                  line:
                    type: integer
                    minimum: 0
                required:
                  - file
                  - line
                additionalProperties: false
              rule:
                type: string
                enum:
                  - fragmented-access
                  - emulated-wide-multiply
                  - needless-widening
                  - redundant-repacking
                  - unused-binding
                  - unused-feature
                  - missed-optimization
                  - optimizable
              level:
                type: string
                enum:
                  - warning
                  - note
              message:
                type: string
              hint:
                type: string
              instruction:
                description: The instruction concerned, as a rewrite's `before` shows one
                type: string
              count:
                type: integer
                minimum: 0
                description: How many like it there are at this place
              fixable:
                type: boolean
                description: Optimizing with these options mends it
              instructionsSaved:
                description: By mending it, if that removes any
                type: integer
                minimum: 0
            required:
              - rule
              - level
              - message
              - count
              - fixable
            additionalProperties: false
        findingsOmitted:
          type: integer
          minimum: 0
        incomplete:
          description: What is missing from the analysis, and why
          type: string
      required:
        - reflection
        - features
        - findings
        - findingsOmitted
      additionalProperties: false
    Report:
      type: object
      properties:
        schemaVersion:
          type: number
          const: 1
        engine:
          type: string
        format:
          type: string
          enum:
            - spirv
            - dxil
        options:
          type: object
          properties:
            preset:
              description: "`none` reads, checks and writes"
              type: string
              enum:
                - speed
                - size
                - none
            passes:
              description: Run only these passes
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            skip:
              description: Leave these passes out
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            target:
              description: Whose costs decide between spellings
              type: string
              enum:
                - generic
                - amd
                - nvidia
            packing:
              description: The spelling for bit movement, where it is legal
              type: string
              enum:
                - auto
                - vector
                - split
                - bitfield
                - shift
            bounds:
              description: "`assume`: the shader never relies on out-of-bounds behaviour"
              type: string
              enum:
                - robust
                - assume
            math:
              description: "`relaxed`: what the API permits for operations not marked precise"
              type: string
              enum:
                - exact
                - relaxed
            int64:
              description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
              type: string
              enum:
                - keep
                - lower
            spec:
              description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            strip:
              description: "`debug` removes names and debug information"
              type: string
              enum:
                - none
                - debug
            interface:
              description: "`trim` drops unused resources"
              type: string
              enum:
                - keep
                - trim
            allow:
              description: The device has these capabilities, so rewrites may add them
              type: array
              items:
                type: string
                enum:
                  - Int8
                  - Int16
                  - Float16
            onError:
              description: "`original`: when the optimizer itself fails on a sound module,
                return the input"
              type: string
              enum:
                - fail
                - original
            verify:
              description: Run input and output side by side before answering
              type: boolean
            detail:
              description: "`summary` counts every rewrite and lists up to 100; `full` lists
                all"
              type: string
              enum:
                - summary
                - full
          required:
            - preset
            - skip
            - target
            - packing
            - bounds
            - math
            - int64
            - spec
            - strip
            - interface
            - allow
            - onError
            - verify
            - detail
          additionalProperties: false
        input:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
          required:
            - sha256
            - bytes
            - instructions
          additionalProperties: false
        output:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
          required:
            - sha256
            - bytes
            - instructions
          additionalProperties: false
        unchanged:
          description: Why the input was returned as it came, when it could not be optimized
          type: string
        featuresRemoved:
          type: array
          items:
            type: string
        passes:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
              rewrites:
                type: integer
                minimum: 0
              instructionsSaved:
                type: integer
                description: Those that it removed, less those that it added
              ms:
                type: number
              rules:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: integer
                  minimum: 0
            required:
              - name
              - rewrites
              - instructionsSaved
              - ms
              - rules
            additionalProperties: false
        rewrites:
          type: array
          items:
            type: object
            properties:
              function:
                description: Absent for what concerns the whole module
                type: string
              location:
                type: object
                properties:
                  file:
                    type: string
                  line:
                    type: integer
                    minimum: 0
                required:
                  - file
                  - line
                additionalProperties: false
              pass:
                type: string
              rule:
                type: string
              before:
                type: array
                items:
                  type: string
              after:
                type: array
                items:
                  type: string
            required:
              - pass
              - rule
              - before
              - after
            additionalProperties: false
        rewritesOmitted:
          type: integer
          minimum: 0
        missed:
          type: array
          items:
            type: object
            properties:
              function:
                description: Absent for what concerns the whole module
                type: string
              location:
                type: object
                properties:
                  file:
                    type: string
                  line:
                    type: integer
                    minimum: 0
                required:
                  - file
                  - line
                additionalProperties: false
              pass:
                type: string
              reason:
                type: string
              hint:
                type: string
              instruction:
                description: The instruction concerned, as a rewrite's `before` shows one
                type: string
            required:
              - pass
              - reason
              - hint
            additionalProperties: false
        verification:
          description: With `verify=true`
          type: object
          properties:
            verdict:
              type: string
              enum:
                - agrees
                - differs
                - inconclusive
            runs:
              type: integer
              minimum: 0
              description: How many runs of the input and the output were compared to their
                end
            blocks:
              type: integer
              minimum: 0
              description: The input's blocks that an entry point can reach
            blocksReached:
              type: integer
              minimum: 0
              description: Those that were reached in the compared part of any run
            coverage:
              type: number
              description: "`blocksReached` as a share of `blocks`"
            reason:
              description: What differs, or why there is no verdict
              type: string
            pass:
              description: The first pass that makes the output differ
              type: string
            inputs:
              description: The first inputs of the run that differs
              type: array
              items:
                type: string
          required:
            - verdict
            - runs
            - blocks
            - blocksReached
            - coverage
          additionalProperties: false
        analysis:
          description: With `detail=full`
          type: object
          properties:
            before:
              $ref: "#/components/schemas/Analysis"
            after:
              $ref: "#/components/schemas/Analysis"
          required:
            - before
            - after
          additionalProperties: false
      required:
        - schemaVersion
        - engine
        - format
        - options
        - input
        - output
        - featuresRemoved
        - passes
        - rewrites
        - rewritesOmitted
        - missed
      additionalProperties: false
    AnalysisReport:
      type: object
      properties:
        schemaVersion:
          type: number
          const: 1
        engine:
          type: string
        format:
          type: string
          enum:
            - spirv
            - dxil
        options:
          type: object
          properties:
            preset:
              description: "`none` reads, checks and writes"
              type: string
              enum:
                - speed
                - size
                - none
            passes:
              description: Run only these passes
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            skip:
              description: Leave these passes out
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            target:
              description: Whose costs decide between spellings
              type: string
              enum:
                - generic
                - amd
                - nvidia
            packing:
              description: The spelling for bit movement, where it is legal
              type: string
              enum:
                - auto
                - vector
                - split
                - bitfield
                - shift
            bounds:
              description: "`assume`: the shader never relies on out-of-bounds behaviour"
              type: string
              enum:
                - robust
                - assume
            math:
              description: "`relaxed`: what the API permits for operations not marked precise"
              type: string
              enum:
                - exact
                - relaxed
            int64:
              description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
              type: string
              enum:
                - keep
                - lower
            spec:
              description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            strip:
              description: "`debug` removes names and debug information"
              type: string
              enum:
                - none
                - debug
            interface:
              description: "`trim` drops unused resources"
              type: string
              enum:
                - keep
                - trim
            allow:
              description: The device has these capabilities, so rewrites may add them
              type: array
              items:
                type: string
                enum:
                  - Int8
                  - Int16
                  - Float16
            onError:
              description: "`original`: when the optimizer itself fails on a sound module,
                return the input"
              type: string
              enum:
                - fail
                - original
            verify:
              description: Run input and output side by side before answering
              type: boolean
            detail:
              description: "`summary` counts every rewrite and lists up to 100; `full` lists
                all"
              type: string
              enum:
                - summary
                - full
          required:
            - preset
            - skip
            - target
            - packing
            - bounds
            - math
            - int64
            - spec
            - strip
            - interface
            - allow
            - onError
            - verify
            - detail
          additionalProperties: false
        input:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
          required:
            - sha256
            - bytes
            - instructions
          additionalProperties: false
        analysis:
          $ref: "#/components/schemas/Analysis"
        optimized:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
            rewrites:
              type: integer
              minimum: 0
            featuresRemoved:
              type: array
              items:
                type: string
            estimatedCost:
              type: number
            verdict:
              description: With `verify=true`
              type: string
              enum:
                - agrees
                - differs
                - inconclusive
            unchanged:
              description: Why the module cannot be optimized
              type: string
          required:
            - sha256
            - bytes
            - instructions
            - rewrites
            - featuresRemoved
          additionalProperties: false
          description: What `optimize` gives with the same options
      required:
        - schemaVersion
        - engine
        - format
        - options
        - input
        - analysis
        - optimized
      additionalProperties: false
    Stats:
      type: object
      properties:
        unfinished:
          type: integer
          minimum: 0
          description: Jobs that are queued or running now
        bucketSeconds:
          type: integer
          minimum: 0
        series:
          type: array
          items:
            type: object
            properties:
              time:
                type: string
                format: date-time
                description: When the period begins
              submitted:
                type: integer
                minimum: 0
              succeeded:
                type: integer
                minimum: 0
                description: Cache hits included
              failed:
                type: integer
                minimum: 0
              cacheHits:
                type: integer
                minimum: 0
              queueDepth:
                type: integer
                minimum: 0
                description: The most unfinished jobs, sampled each second
              bytesSaved:
                type: integer
                description: By optimizing, once for each computation. Negative for growth.
              instructionsSaved:
                type: integer
                description: By optimizing, once for each computation. Negative for growth.
              passes:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: object
                  properties:
                    rewrites:
                      type: integer
                      minimum: 0
                    instructionsSaved:
                      type: integer
                      description: By optimizing, once for each computation. Negative for growth.
                  required:
                    - rewrites
                    - instructionsSaved
                  additionalProperties: false
            required:
              - time
              - submitted
              - succeeded
              - failed
              - cacheHits
              - queueDepth
              - bytesSaved
              - instructionsSaved
              - passes
            additionalProperties: false
          description: Oldest first, without gaps
      required:
        - unfinished
        - bucketSeconds
        - series
      additionalProperties: false
paths:
  /v1/optimize:
    post:
      operationId: optimize
      summary: Optimize a module and wait for the result
      description: "With `Accept: application/octet-stream` the answer is the module
        alone, and `Link` leads to the report."
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: string
                  format: binary
              required:
                - module
      parameters:
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            default: false
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: A name to find it by. A form's file name is the default.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "`KEY:VALUE,...` to find it by, such as `commit:9fe2`"
      responses:
        "200":
          description: The optimized module
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    format: uuid
                  module:
                    type: string
                    format: byte
                  report:
                    $ref: "#/components/schemas/Report"
                required:
                  - id
                  - module
                  - report
                additionalProperties: false
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/analyze:
    post:
      operationId: analyze
      summary: Analyze a module and wait for the report
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: string
                  format: binary
              required:
                - module
      parameters:
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            default: false
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: A name to find it by. A form's file name is the default.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "`KEY:VALUE,...` to find it by, such as `commit:9fe2`"
      responses:
        "200":
          description: The analysis
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    format: uuid
                  report:
                    $ref: "#/components/schemas/AnalysisReport"
                required:
                  - id
                  - report
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs:
    post:
      operationId: submitJob
      summary: Queue a module
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: string
                  format: binary
              required:
                - module
      parameters:
        - schema:
            default: optimize
            type: string
            enum:
              - optimize
              - analyze
          in: query
          name: kind
          required: false
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            default: false
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: A name to find it by. A form's file name is the default.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "`KEY:VALUE,...` to find it by, such as `commit:9fe2`"
      responses:
        "202":
          description: The job. `Location` is its URL.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listJobs
      summary: List jobs, newest first. The items of a batch are listed with it, and
        not here.
      parameters:
        - schema:
            type: string
            enum:
              - queued
              - running
              - succeeded
              - failed
              - cancelled
          in: query
          name: state
          required: false
        - schema:
            type: string
            enum:
              - optimize
              - analyze
          in: query
          name: kind
          required: false
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: Only those whose name holds this text, in either case
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "Only those with all these labels: `KEY:VALUE,...`"
        - schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
            format: uuid
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
      responses:
        "200":
          description: A page of jobs
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    description: The `cursor` of the next page. Only its absence ends the list.
                    type: string
                    format: uuid
                required:
                  - jobs
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: Read a job, or wait for it
      parameters:
        - schema:
            default: 0
            type: number
            minimum: 0
          in: query
          name: wait
          required: false
          description: Seconds to wait for it to finish, up to the server's limit
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteJob
      summary: Cancel an unfinished job, or delete a finished one
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The job, now cancelled
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        "204":
          description: The job is deleted
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Cancel a job if it is unfinished
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/module:
    get:
      operationId: getJobModule
      summary: The optimized module
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The optimized module
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/report:
    get:
      operationId: getJobReport
      summary: The report
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The report
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Report"
                  - $ref: "#/components/schemas/AnalysisReport"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/diff:
    get:
      operationId: getJobDiff
      summary: A unified diff of the disassembly
      parameters:
        - schema:
            type: string
            enum:
              - all
          in: query
          name: context
          required: false
          description: "`all` shows every line, in one hunk"
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: A unified diff of the disassembly
          content:
            text/plain; charset=utf-8:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/batches:
    post:
      operationId: submitBatch
      summary: Queue many modules
      requestBody:
        required: true
        content:
          application/zip:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: array
                  items:
                    type: string
                    format: binary
      parameters:
        - schema:
            default: optimize
            type: string
            enum:
              - optimize
              - analyze
          in: query
          name: kind
          required: false
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            default: []
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            default: false
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: A name to find it by. A form's file name is the default.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "`KEY:VALUE,...` to find it by, such as `commit:9fe2`"
      responses:
        "202":
          description: The batch. `Location` is its URL.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Batch"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listBatches
      summary: List batches, newest first
      parameters:
        - schema:
            type: string
            maxLength: 1024
          in: query
          name: name
          required: false
          description: Only those whose name holds this text, in either case
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: label
          required: false
          description: "Only those with all these labels: `KEY:VALUE,...`"
        - schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
            format: uuid
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
      responses:
        "200":
          description: A page of batches
          content:
            application/json:
              schema:
                type: object
                properties:
                  batches:
                    type: array
                    items:
                      $ref: "#/components/schemas/Batch"
                  next:
                    description: The `cursor` of the next page. Only its absence ends the list.
                    type: string
                    format: uuid
                required:
                  - batches
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/batches/{id}:
    get:
      operationId: getBatch
      summary: Read a batch and its items, or wait for it
      parameters:
        - schema:
            default: 0
            type: number
            minimum: 0
          in: query
          name: wait
          required: false
          description: Seconds to wait for it to finish, up to the server's limit
        - schema:
            type: string
            enum:
              - queued
              - running
              - succeeded
              - failed
              - cancelled
          in: query
          name: state
          required: false
          description: Only the items in this state
        - schema:
            default: 0
            type: integer
            minimum: 0
          in: query
          name: offset
          required: false
          description: How many of those to skip
        - schema:
            type: integer
            minimum: 0
          in: query
          name: limit
          required: false
          description: The most items to give. By default, all.
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The batch
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    format: uuid
                  kind:
                    type: string
                    enum:
                      - optimize
                      - analyze
                  name:
                    type: string
                  labels:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: string
                  createdAt:
                    type: string
                    format: date-time
                  finishedAt:
                    type: string
                    format: date-time
                  state:
                    type: string
                    enum:
                      - running
                      - finished
                      - cancelled
                    description: "`cancelled`: it has ended, with items cancelled"
                  counts:
                    type: object
                    properties:
                      total:
                        type: integer
                        minimum: 0
                      queued:
                        type: integer
                        minimum: 0
                      running:
                        type: integer
                        minimum: 0
                      succeeded:
                        type: integer
                        minimum: 0
                      failed:
                        type: integer
                        minimum: 0
                      cancelled:
                        type: integer
                        minimum: 0
                    required:
                      - total
                      - queued
                      - running
                      - succeeded
                      - failed
                      - cancelled
                    additionalProperties: false
                  totals:
                    type: object
                    properties:
                      cached:
                        type: integer
                        minimum: 0
                      rewrites:
                        type: integer
                        minimum: 0
                      input:
                        type: object
                        properties:
                          bytes:
                            type: integer
                          instructions:
                            type: integer
                        required:
                          - bytes
                          - instructions
                        additionalProperties: false
                      output:
                        type: object
                        properties:
                          bytes:
                            type: integer
                          instructions:
                            type: integer
                        required:
                          - bytes
                          - instructions
                        additionalProperties: false
                    required:
                      - cached
                      - rewrites
                      - input
                      - output
                    additionalProperties: false
                    description: Over the items that have succeeded
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/BatchItem"
                required:
                  - id
                  - kind
                  - labels
                  - createdAt
                  - state
                  - counts
                  - totals
                  - items
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteBatch
      summary: Cancel a running batch, or delete one that has ended
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The batch, now cancelled
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Batch"
        "204":
          description: The batch and its items are deleted
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/batches/{id}/cancel:
    post:
      operationId: cancelBatch
      summary: Cancel a batch's unfinished items
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The batch
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Batch"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/batches/{id}/events:
    get:
      operationId: watchBatch
      summary: "Server-sent events: `progress` as the batch changes, then `done`, each
        with the batch as its data"
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The events
          content:
            text/event-stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/batches/{id}/archive:
    get:
      operationId: getBatchArchive
      summary: The outputs and reports as a zip, streamed as the items finish
      parameters:
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
              - brief
          in: query
          name: reports
          required: false
          description: "`false` leaves them out. `brief` cuts an optimizer's report to its
            `input`, `output` and `unchanged`."
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The archive
          content:
            application/zip:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/passes:
    get:
      operationId: listPasses
      summary: List the passes
      responses:
        "200":
          description: The names that `passes` and `skip` take
          content:
            application/json:
              schema:
                type: object
                properties:
                  passes:
                    readOnly: true
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        summary:
                          type: string
                      required:
                        - name
                        - summary
                      additionalProperties: false
                required:
                  - passes
                additionalProperties: false
  /v1/stats:
    get:
      operationId: getStats
      summary: What the caller's project has done over time
      parameters:
        - schema:
            default: 24
            type: integer
            minimum: 1
            maximum: 168
          in: query
          name: hours
          required: false
      responses:
        "200":
          description: The history
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Stats"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /healthz:
    get:
      operationId: health
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
  /readyz:
    get:
      operationId: ready
      summary: Whether the job store answers, and is not out of memory or disk
      security: []
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /metrics:
    get:
      operationId: getMetrics
      summary: This process's Prometheus metrics
      responses:
        "200":
          description: The metrics
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
security:
  - bearer: []
  - basic: []
  - {}

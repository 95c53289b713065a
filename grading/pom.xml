<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>gradus</groupId>
    <artifactId>gradus</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gradus-grading</artifactId>
  <description>Assignments, the student's check, and the isolated grader.</description>

  <dependencies>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-harness</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-sequential</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-simd-vector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-threads</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-forkjoin</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-cuda</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>gradus</groupId>
      <artifactId>gradus-mpi-multigpu</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tomlj</groupId>
      <artifactId>tomlj</artifactId>
      <version>2.2.0</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs>
            <arg>--add-modules=jdk.incubator.vector</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

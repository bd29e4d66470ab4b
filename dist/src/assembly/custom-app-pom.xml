<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>custom-app</artifactId>
  <version>1.0</version>
  <description>An app of one's own, built against the jars of an unpacked rdmasim archive.</description>

  <properties>
    <!-- In a copy of this folder, set this to the absolute path of the unpacked archive. -->
    <rdmasim.home>${project.basedir}/../..</rdmasim.home>
    <rdmasim.version>0.1.0</rdmasim.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.rdmasim</groupId>
      <artifactId>rdmasim-api</artifactId>
      <version>${rdmasim.version}</version>
      <scope>system</scope>
      <systemPath>${rdmasim.home}/lib/lib/io.rdmasim.rdmasim-api-${rdmasim.version}.jar</systemPath>
    </dependency>
    <!-- For the tests. This jar's manifest names the jar of TestFabric, and all the libraries that it needs. -->
    <dependency>
      <groupId>io.rdmasim</groupId>
      <artifactId>rdmasim-cli</artifactId>
      <version>${rdmasim.version}</version>
      <scope>system</scope>
      <systemPath>${rdmasim.home}/lib/lib/io.rdmasim.rdmasim-cli-${rdmasim.version}.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>6.0.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>custom-app</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.15.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
    </plugins>
  </build>
</project>
